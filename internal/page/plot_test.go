package page

import (
	"math"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func rendered(blocks ...Block) string {
	var m markup
	m.blocks(blocks)
	return m.html.String()
}

func TestTicksAreRound(t *testing.T) {
	noon := float64(time.Date(2020, 4, 1, 12, 0, 0, 0, time.UTC).Unix())
	for want, axis := range map[string]Axis{
		"0 0.2 0.4 0.6":                       {Max: 0.7},
		"0 5e-12 1e-11 1.5e-11":               {Max: 1.6e-11},
		"1 2":                                 {Min: 0.5, Max: 2.5, Whole: true},
		"0.1 1 10 100":                        {Min: 0.05, Max: 300, Log: true},
		"2 5 10 20":                           {Min: 1.5, Max: 30, Log: true},
		"12:00/1 Apr 18:00 00:00/2 Apr 06:00": {Min: noon, Max: noon + 20*3600, Time: true},
		"2 Apr/2020 3 Apr 4 Apr 5 Apr":        {Min: noon, Max: noon + 4*86400, Time: true},
	} {
		var labels []string
		for _, tick := range axis.fit(NewExtent(false), 0).ticks() {
			labels = append(labels, strings.TrimSuffix(tick.label+"/"+tick.under, "/"))
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("the ticks are %s, want %s", got, want)
		}
	}
}

func TestLayersLieWhereTheirValuesSay(t *testing.T) {
	html := rendered(Plot{X: Axis{Max: 4}, Y: Axis{Min: 1, Max: 100, Log: true}, Layers: []Layer{
		Line{X: []float64{0, 1, 2, 4}, Y: []float64{10, math.NaN(), 100}},
		Points{X: []float64{1, 1, 9}, Y: []float64{1, 1, 1}},
	}})
	if want := `d="M0.00 50.00L25.00 50.00M50.00 0.00L100.00 0.00"`; !strings.Contains(html, want) {
		t.Errorf("no staircase %s in %s", want, html)
	}
	if strings.Count(html, "<circle") != 1 || !strings.Contains(html, `cx="25.00%" cy="100.00%"`) {
		t.Errorf("want one dot at the bottom of %s", html)
	}
}

func TestAnyValuesGiveAValidPlot(t *testing.T) {
	value := rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{0, 1, math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat64, -math.MaxFloat64}))
	values := rapid.SliceOfN(value, 0, 4)
	for seed := range 300 {
		x, y, z := values.Example(3*seed), values.Example(3*seed+1), values.Example(3*seed+2)
		html := rendered(Plot{
			X: Axis{Time: seed%2 == 0}, Y: Axis{Log: seed%3 == 0},
			Layers: []Layer{Line{X: x, Y: y}, Band{X: x, Lower: y, Upper: z}, Points{X: x, Y: y, Values: z}},
		})
		if strings.Contains(html, "NaN") || strings.Contains(html, "Inf") || strings.Contains(html, "%!") {
			t.Fatal(x, y, z, html)
		}
	}
}
