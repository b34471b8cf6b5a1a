package page

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestPixelsFindTheirCells(t *testing.T) {
	for name, c := range map[string]struct {
		axis     Axis
		edges    []float64
		cells    []int
		from, to float64
	}{
		"even":               {Axis{Max: 10}, []float64{2, 4, 6}, []int{0, 1}, 20, 60},
		"falling":            {Axis{Max: 10}, []float64{6, 4, 2}, []int{1, 0}, 20, 60},
		"cut off":            {Axis{Min: 5, Max: 9}, []float64{0, 2, 4, 6, 8, 10, 12}, []int{2, 3, 4}, -25, 125},
		"counted from 0":     {Axis{Min: -180, Max: 180, longitude: true}, []float64{0, 90, 180, 270, 360}, []int{2, 3, 0, 1}, 0, 100},
		"over the date line": {Axis{Min: 160, Max: 200, longitude: true}, []float64{-190, -180, -170}, []int{-1, 0, 1, -1}, 0, 100},
	} {
		cells, from, to := c.axis.fit(NewExtent(false), 0).pixels(c.edges)
		if !slices.Equal(cells, c.cells) || math.Abs(from-c.from)+math.Abs(to-c.to) > 1e-9 {
			t.Errorf("%s: the cells %v run from %g to %g", name, cells, from, to)
		}
	}
	cells, _, _ := Axis{Max: 10}.fit(NewExtent(false), 0).pixels([]float64{0, 1, 10})
	if first := slices.Index(cells, 1); first != len(cells)/10 {
		t.Errorf("a cell of a tenth takes %d of %d pixels", first, len(cells))
	}
}

func TestAMapCrossesTheDateLine(t *testing.T) {
	html := rendered(Map{Layers: []Layer{Points{X: []float64{170, -170}, Y: []float64{60, 66}}}})
	for _, want := range []string{">170°E<", ">180°<", ">170°W<", `cx="6.14%"`, `cx="93.86%"`, `class="shore"`} {
		if !strings.Contains(html, want) {
			t.Errorf("the map lacks %s", want)
		}
	}
	if plane := rendered(Map{Plane: "m", Layers: []Layer{Points{X: []float64{170, -170}, Y: []float64{60, 66}}}}); strings.Contains(plane, "°") || strings.Contains(plane, "shore") {
		t.Errorf("a map in metres shows the globe: %s", plane)
	}
}

func TestAnOutlineGoesRoundItsRegion(t *testing.T) {
	grid := []float64{0, 1, 2, 3, 4}
	html := rendered(Plot{X: Axis{Max: 4}, Y: Axis{Max: 4}, Layers: []Layer{Outline{X: grid, Y: grid[:3], Regions: []int{0, 1, 1, 0, 0, 0, 0, 0}}}})
	if want := `"M25.00 100.00L75.00 100.00M25.00 75.00L75.00 75.00M25.00 100.00L25.00 75.00M75.00 100.00L75.00 75.00"`; !strings.Contains(html, want) {
		t.Errorf("no outline %s in %s", want, html)
	}
}

func TestLargeMapsStaySmall(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	noise := Raster{X: Edges(-10, 30, 400), Y: Edges(35, 60, 250), Values: make([]float64, 100_000)}
	for i := range noise.Values {
		noise.Values[i] = rng.Float64()
	}
	if size := len(rendered(slices.Repeat([]Block{Map{Layers: []Layer{noise}}}, 3)...)); size > 400_000 {
		t.Errorf("three maps of 100,000 cells take %d bytes", size)
	}
}
