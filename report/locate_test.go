package report

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/locate"
	"github.com/retrodict/retrodict/transport"
)

// A region's polygons have its area, with outer rings anticlockwise and holes clockwise, and stay within ±180°.
func TestRegionPolygonsHaveTheRegionsArea(t *testing.T) {
	rng, holes := rand.New(rand.NewPCG(1, 1)), 0
	for _, first := range []float64{10, 176, 176.5, -183.5, 355} {
		l := Location{Result: &locate.Result{}}
		for k := range 9 {
			l.X, l.Y = append(l.X, first+float64(k)), append(l.Y, float64(k))
		}
		for range 20 {
			region, sum := locate.Region{Cells: rng.Perm(81)[:1+rng.IntN(80)]}, 0.0
			for _, polygon := range l.polygons(region) {
				holes += len(polygon) - 1
				for number, ring := range polygon {
					area := 0.0
					for k, p := range ring[1:] {
						area += (ring[k][0]*p[1] - p[0]*ring[k][1]) / 2
						if math.Abs(p[0]) > 180 || slices.Index(ring[1:], p) != k {
							t.Fatalf("the ring %v passes the date line, or touches itself", ring)
						}
					}
					if sum += area; area > 0 != (number == 0) || ring[0] != ring[len(ring)-1] {
						t.Fatalf("ring %d has the area %g: %v", number, area, ring)
					}
				}
			}
			if math.Abs(sum-float64(len(region.Cells))) > 1e-6 {
				t.Fatalf("%d cells from %g° have polygons of %g", len(region.Cells), first, sum)
			}
		}
	}
	if holes == 0 {
		t.Error("no region had a hole")
	}
}

func TestSteadyLocationInMetresKeepsNamesAsText(t *testing.T) {
	field := func(values ...float32) []transport.Field {
		return []transport.Field{{{Cells: []int32{0, 1, 2, 3}, Values: values}}}
	}
	const name = "<script>alert(1)</script>"
	fields := &transport.Fields{Grid: transport.Grid{X: []float64{0, 2}, Y: []float64{0, 2}, Metres: true}, Unit: "g/s",
		Runs:     [][]transport.Field{field(4, 3, 2, 1), field(1, 2, 3, 4)},
		Readings: &dataset.Measurements{Value: []float64{4, 1}, Details: dataset.Details{Station: []string{name, "B"}}}}
	result, err := locate.Locate(t.Context(), fields, &locate.Options{Sites: []locate.Site{{Name: name}, {Name: "far", X: 50}}})
	if err != nil {
		t.Fatal(err)
	}
	l, written := Location{Result: result}, map[string]string{}
	for file, write := range l.Writers() {
		var text strings.Builder
		if err := write(&text); err != nil {
			t.Fatal(file, err)
		}
		written[file] = text.String()
	}
	if page := written["report.html"]; strings.Contains(page, "<script") || !strings.Contains(page, "Rate") || !strings.Contains(page, "off the grid") {
		t.Error("the page runs a name as markup, or lacks the rate or the far site")
	}
	if json := written["result.json"]; strings.Contains(json, `"lon"`) || !strings.Contains(json, `"start": null`) || !strings.Contains(json, `"area_unit": "m²"`) {
		t.Errorf("the result is %s", json)
	}
}
