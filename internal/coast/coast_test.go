package coast

import (
	"math"
	"testing"
)

func around(p Point, reach float64) Box {
	return Box{p.Lon - reach, p.Lon + reach, p.Lat - reach, p.Lat + reach}
}

func TestKnownPlacesLieOnLandOrAtSea(t *testing.T) {
	for name, place := range map[string]struct {
		Point
		land bool
	}{
		"Prague": {Point{14.42, 50.08}, true}, "Denver, counted eastward": {Point{255, 39.7}, true},
		"Chukotka, past the date line": {Point{-175, 66.5}, true}, "Antarctica": {Point{10, -88}, true}, "Oahu": {Point{-158, 21.5}, true},
		"the Channel": {Point{1.5, 51}, false}, "the Caspian Sea": {Point{50.5, 42}, false}, "the Pacific": {Point{180, 0}, false},
	} {
		if OnLand(place.Point) != place.land {
			t.Errorf("%s: on land is %v", name, !place.land)
		}
	}
}

func TestABorderPassesBasel(t *testing.T) {
	basel, nearest := Point{7.59, 47.59}, math.Inf(1)
	for border := range Borders(around(basel, 1)) {
		for _, p := range border {
			nearest = min(nearest, math.Hypot(p.Lon-basel.Lon, p.Lat-basel.Lat))
		}
	}
	if nearest > 0.03 {
		t.Errorf("the nearest border is %g° away", nearest)
	}
}
