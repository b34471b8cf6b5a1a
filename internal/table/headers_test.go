package table

import (
	"reflect"
	"testing"
	"time"

	"github.com/retrodict/retrodict/dataset"
)

func TestHeadersRoundTrip(t *testing.T) {
	day := time.Date(2011, 3, 12, 0, 0, 0, 0, time.UTC)
	species := dataset.Dimension{Name: "species", Size: 2, Labels: []string{"I-131", "organic x=1"}}
	for _, axes := range [][]dataset.Dimension{
		{
			species,
			{Name: "site", Size: 2, Labels: []string{`Unit "1"`, "7"}, Lon: []float64{141.03, -3}, Lat: []float64{37.42, -0.5}},
			{Name: "height", Size: 2, Values: []float64{250, 1000.25}, Bounds: [][2]float64{{0, 500}, {500, 1500.5}}, Unit: "m"},
			{Name: "time", Size: 2, Times: []time.Time{day, day.Add(time.Hour)}, Step: 3 * time.Hour},
		},
		{species, {Name: "lat", Size: 2, Values: []float64{40.5, -1e-7}}, {Name: "lon", Size: 1, Values: []float64{-111.9}}},
		{{Name: "height", Size: 11}, {Name: "time", Size: 2}},
	} {
		headers := Headers(axes)
		parsed, err := ParseHeaders(headers)
		if err != nil || len(parsed) != len(axes) {
			t.Fatalf("%q gives %v, %v", headers, parsed, err)
		}
		for k, axis := range parsed {
			if !reflect.DeepEqual(axis.Dimension, axes[k]) || axis.Position[len(headers)-1] != axis.Size-1 {
				t.Errorf("%+v came back as %+v", axes[k], axis)
			}
		}
		for _, header := range headers {
			if role, _ := roleOf(header); role != unknown {
				t.Errorf("%q is not taken for a column of the matrix", header)
			}
		}
	}
}

func FuzzParseHeaders(f *testing.F) {
	f.Add(`a site="b c" height=0-5km 2020-04-01`, "a site=d height=7km 2020-04-02/2020-04-03")
	f.Add("lat=1 lon=#2", "time=3 x=1e3m")
	f.Fuzz(func(t *testing.T, first, second string) {
		axes, _ := ParseHeaders([]string{first, second})
		for _, axis := range axes {
			if axis.Check() != nil || max(axis.Position[0], axis.Position[1]) != axis.Size-1 {
				t.Errorf("the axis is %+v", axis)
			}
		}
	})
}
