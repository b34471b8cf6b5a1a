package release_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/linop"
	"github.com/retrodict/retrodict/release"
)

// counting returns an array of 1, 2, 3 and so on.
func counting(shape ...int) release.Part {
	count, _ := dataset.Count(shape)
	array := &dataset.Array{Shape: shape}
	for i := range count {
		array.Data = append(array.Data, float64(i+1))
	}
	return release.Part{Array: array}
}

func named(part release.Part, axes ...dataset.Dimension) release.Part {
	part.Axes = axes
	return part
}

func axes(t *testing.T, text string) []dataset.Dimension {
	axes, err := dataset.ParseAxes(strings.Split(text, ","))
	if err != nil {
		t.Fatal(err)
	}
	return axes
}

func assemble(parts release.Parts) (*release.Case, error) {
	parts.Measurements = &dataset.Measurements{Value: []float64{1, 2, 3, 4, 5}}
	return release.Assemble(parts)
}

func spell(c *release.Case) string {
	var words []string
	for _, axis := range c.Unknowns().Axes {
		words = append(words, axis.Name+":"+axis.Label(axis.Size-1))
	}
	return strings.Join(words, ", ")
}

func TestAxesComeFromShapesFilesAndCoordinates(t *testing.T) {
	lat, lon := dataset.Dimension{Name: "Latitude", Values: []float64{50, 49}}, dataset.Dimension{Name: "lon", Values: []float64{7, 8, 9}}
	ofReadings := dataset.Dimension{Name: "height", Values: []float64{1, 2, 3, 4, 5}}
	for i, c := range []struct {
		release.Parts
		want string
	}{
		{release.Parts{Matrix: counting(5, 6), Axes: axes(t, "time,height=3")}, "time:time 2, height:height 3"},
		{release.Parts{Matrix: counting(5, 2, 3), Axes: axes(t, "site,time")}, "site:site 2, time:time 3"},
		{release.Parts{Matrix: counting(5, 1, 2, 3), Axes: axes(t, "y,x")}, "y:y 2, x:x 3"},
		{release.Parts{Matrix: counting(5, 1, 3), Axes: axes(t, "height,time")}, "height:height 1, time:time 3"},
		{release.Parts{Matrix: counting(5, 2, 3), Species: []string{"a", "b"}}, "species:b, time:time 3"},
		{release.Parts{Matrix: counting(5, 2, 3, 4), Species: []string{"a", "b"}, Axes: axes(t, "height,time")}, "species:b, height:height 3, time:time 4"},
		{release.Parts{Matrix: counting(5, 6), Axes: axes(t, "species=2,time")}, "species:species 2, time:time 3"},
		{release.Parts{Matrix: counting(5, 2, 3), Coordinates: []dataset.Dimension{lon, lat}}, "lat:49, lon:9"},
		{release.Parts{Matrix: counting(5, 6), Axes: axes(t, "lat,lon"), Coordinates: []dataset.Dimension{lon, lat}}, "lat:49, lon:9"},
		{release.Parts{Matrix: counting(5, 10), Axes: axes(t, "height=5,time"), Coordinates: []dataset.Dimension{ofReadings}}, "height:height 5, time:time 2"},
		{release.Parts{Matrix: named(counting(5, 6), dataset.Dimension{Name: "time", Size: 5}, lat, lon)}, "lat:49, lon:9"},
		{release.Parts{Matrix: named(counting(5, 3), dataset.Dimension{Name: "lat", Size: 5}, lon)}, "time:time 3"},
		{release.Parts{Matrix: named(counting(5, 1, 3), dataset.Dimension{Size: 5}, dataset.Dimension{Name: "lev", Size: 1}, dataset.Dimension{Size: 3})}, "time:time 3"},
	} {
		if got, err := assemble(c.Parts); err != nil || spell(got) != c.want || got.M.At(1, 0) != float64(got.Unknowns().Len()+1) {
			t.Errorf("case %d gives %v, %v, not %s", i, got, err, c.want)
		}
	}
}

func TestLabelledHeightsInAnyOrder(t *testing.T) {
	const low, high, first, second = "height=0..500m ", "height=500..900m ", "2020-04-01T00:00Z,", "2020-04-01T01:00Z,"
	c := checkLoaded(t, release.Files{Matrix: low + first + high + first + low + second + high + second + "value\n1,2,3,4,5\n"}, []float64{1, 2, 3, 4}, []float64{5})
	if got := spell(c); got != "time:2020-04-01T01:00:00Z, height:500 to 900 m" || c.Step != time.Hour {
		t.Errorf("the axes are %s, with steps of %v", got, c.Step)
	}
	c = checkLoaded(t, release.Files{Matrix: low + second + high + first + low + first + high + second + "value\n2,3,1,4,5\n", Regions: "1\n2\n1\n2\n"},
		[]float64{1, 2, 3, 4}, []float64{5}, "columns_sorted")
	if !slices.Equal(c.Regions, []int{1, 1, 2, 2}) {
		t.Errorf("the regions are %v", c.Regions)
	}
	c = checkLoaded(t, release.Files{Matrix: first + first + second + second + "value\n1,2,3,4,5\n", Axes: axes(t, "time,height=2")}, []float64{1, 2, 3, 4}, []float64{5})
	if len(c.Times) != 2 {
		t.Errorf("the times are %v", c.Times)
	}
}

func TestAMapServesEveryStepAndMayLieTheOtherWay(t *testing.T) {
	lat, lon := dataset.Dimension{Name: "lat", Values: []float64{49, 50}}, dataset.Dimension{Name: "lon", Values: []float64{-2, -1, 0}}
	turned := named(counting(3, 2), dataset.Dimension{Name: "longitude", Values: []float64{0, 358, 359}}, dataset.Dimension{Name: "latitude", Values: []float64{50.00001, 49}})
	regions := counting(2, 3)
	regions.Data[0], regions.Data[1] = math.NaN(), -1
	c, err := assemble(release.Parts{Matrix: counting(5, 2, 2, 3), Axes: []dataset.Dimension{{Name: "time"}, lat, lon}, FirstGuess: turned, Truth: counting(2, 2, 3), Regions: regions})
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(c.FirstGuess, slices.Repeat([]float64{4, 6, 2, 3, 5, 1}, 2)) || !slices.Equal(c.Regions, slices.Repeat([]int{0, 0, 3, 4, 5, 6}, 2)) || !slices.IsSorted(c.Truth) {
		t.Errorf("first guess %v, regions %v, truth %v", c.FirstGuess, c.Regions, c.Truth)
	}
}

func TestAxesThatDoNotFit(t *testing.T) {
	onMap := func(change func(*release.Parts)) release.Parts {
		parts := release.Parts{Matrix: counting(5, 2, 3), Axes: axes(t, "lat,lon"), FirstGuess: counting(2, 3), Regions: counting(2, 3)}
		change(&parts)
		return parts
	}
	lat, lon := dataset.Dimension{Name: "lat", Values: []float64{49, 50}}, dataset.Dimension{Name: "lon", Size: 3}
	for want, change := range map[string]func(*release.Parts){
		"name the axes":                            func(p *release.Parts) { p.Axes = nil },
		"2 × 3, which does not fit the axes":       func(p *release.Parts) { p.Axes = axes(t, "lat=3,lon=2") },
		"4 × 2 = 8 unknowns":                       func(p *release.Parts) { p.Matrix, p.Axes = counting(5, 6), axes(t, "lat=4,lon=2") },
		"save it with the readings first":          func(p *release.Parts) { p.Matrix = counting(2, 3, 5) },
		"looks transposed":                         func(p *release.Parts) { p.Matrix = counting(6, 5) },
		"lon=3, lat=2, not lat, lon":               func(p *release.Parts) { p.Matrix = named(counting(5, 3, 2), dataset.Dimension{Size: 5}, lon, lat) },
		"first guess: it is 3 × 2, but the unknow": func(p *release.Parts) { p.FirstGuess = counting(3, 2) },
		"regions: it is 7, but the unknowns are":   func(p *release.Parts) { p.Regions = counting(7) },
		"(2, 1) is missing":                        func(p *release.Parts) { p.FirstGuess.Data[3] = math.NaN() },
		"regions are whole numbers":                func(p *release.Parts) { p.Regions.Data[0] = 0.5 },
		"there is no region":                       func(p *release.Parts) { clear(p.Regions.Data) },
		"it has no lat 49": func(p *release.Parts) {
			p.Axes[0], p.FirstGuess = lat, named(p.FirstGuess, dataset.Dimension{Name: "lat", Values: []float64{50, 51}}, lon)
		},
	} {
		if _, err := assemble(onMap(change)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, which lacks %q", err, want)
		}
	}
}

func TestRowsWithoutAReadingAreKept(t *testing.T) {
	const matrix = "station,kind,start,a,b\nA,air,2020-04-01,1,2\nA,ground,2020-04-01,3,4\nB,air,2020-04-01,5,6\nC,air,2020-04-01,NaN,0\nD,ground,2020-04-01,7,8\n"
	const table = "station,kind,unit,start,value,limit\nB,air,Bq/m3,2020-04-01,,0.5\nA,ground,Bq/m2,2020-04-01,20,\nA,air,Bq/m3,2020-04-01,10,\nA,air,Bq/m3,2020-04-01,,\n"
	c := checkLoaded(t, release.Files{Matrix: matrix, Measurements: table, Ensemble: []string{strings.Replace(matrix, "7,8", "7,9", 1)}},
		[]float64{3, 4, 1, 2}, []float64{20, 10}, "missing_readings")
	u := c.Unread
	if !slices.Equal(u.Rows, []int{3, 5}) || !mat.Equal(u.M, mat.NewDense(2, 2, []float64{5, 6, 7, 8})) || u.Ensemble[0].At(1, 1) != 9 {
		t.Errorf("the rows %v are %v", u.Rows, mat.Formatted(u.M))
	}
	if d := u.Details; !slices.Equal(d.Station, []string{"B", "D"}) || !slices.Equal(d.Limit, []float64{0.5, 0}) || d.Kind[0] != c.Details.Kind[1] || d.Kind[1] != c.Details.Kind[0] {
		t.Errorf("their details are %+v", d)
	}
	for want, thresholds := range map[string][]release.Threshold{
		"nSv/h, which no row has": {{Unit: "nSv/h", Value: 1}},
		"has no unit":             {{Value: 1}},
		"two thresholds":          {{Unit: "Bq/m3", Value: 1}, {Unit: "Bq m-3", Value: 2}},
	} {
		c.Thresholds = thresholds
		if _, err := release.Analyse(t.Context(), c, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, which lacks %q", err, want)
		}
	}
	c.Thresholds = []release.Threshold{{Unit: "Bq/m²", Value: 7}}
	if air, ground := c.ThresholdFor(u.Details.Kind[0]), c.ThresholdFor(u.Details.Kind[1]); !math.IsNaN(air) || ground != 7 {
		t.Errorf("the thresholds are %v and %v", air, ground)
	}
}

func TestOtherPlacesAndLaterTimesNeedNoNote(t *testing.T) {
	c := checkLoaded(t, release.Files{
		Matrix: "station,start,a\nWien,2020-04-01,1\nLinz,2020-04-01,2\nWien,2020-04-02,2\n", Measurements: "station,start,value\nWien,2020-04-01,3\n",
	}, []float64{1}, []float64{3})
	if !slices.Equal(c.Unread.Rows, []int{2, 3}) {
		t.Errorf("the unread rows are %v", c.Unread.Rows)
	}
}

func TestManyUnreadRowsShareTheMatrix(t *testing.T) {
	const rows, cols = 9000, 1000
	matrix, y := &dataset.Array{Shape: []int{rows, cols}, Data: make([]float64, rows*cols)}, slices.Repeat([]float64{math.NaN()}, rows)
	y[1], matrix.Data[3*cols] = 1, math.NaN()
	c, err := release.Assemble(release.Parts{Matrix: release.Part{Array: matrix}, Measurements: &dataset.Measurements{Value: y}})
	if err != nil {
		t.Fatal(err)
	}
	view, back := linop.AsMatrix(c.Unread.M), make([]float64, cols)
	view.Adjoint(back, slices.Repeat([]float64{1}, rows-2))
	if &view.RowBlock(make([]float64, cols), 2, 3)[0] != &matrix.Data[4*cols] || back[0] != 0 {
		t.Error("the rows are a copy, or the one with a gap counts")
	}
}

func TestATableOfCellsMayComeInAnyOrder(t *testing.T) {
	files := release.Files{
		Matrix:     "1,2,3,4,5,6,7,8\n",
		Axes:       []dataset.Dimension{{Name: "lat", Values: []float64{50, 49}}, {Name: "lon", Values: []float64{7, 8}}, {Name: "time"}},
		FirstGuess: "lon,lat,value\n7,49,3\n7,50,1\n8,49,4\n8,50,2\n", Measurements: "1\n",
		Truth: "lon,lat,value\n7,49,5\n7,50,1\n8,49,7\n8,50,3\n7,49,6\n7,50,2\n8,49,8\n8,50,4\n",
	}
	if c, err := loadTexts(t, files); err != nil || !slices.Equal(c.FirstGuess, []float64{1, 1, 2, 2, 3, 3, 4, 4}) || !slices.IsSorted(c.Truth) {
		t.Errorf("got %+v, %v", c, err)
	}
	for want, table := range map[string]string{"line 2 has a lat": "7,48,3\n7,50,1\n8,49,4\n8,50,2\n", "line 3 repeats": "7,50,3\n7,50,1\n8,49,4\n8,50,2\n"} {
		files.FirstGuess = "lon,lat,value\n" + table
		if _, err := loadTexts(t, files); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, which lacks %q", err, want)
		}
	}
}
