package report

import (
	"encoding/json"
	"errors"
	"io"
	"math"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/forecast"
	"github.com/retrodict/retrodict/release"
)

// gridded has a made-up forecast for one station, and then for a grid over the date line that rises to the north-east.
func gridded(t testing.TB, columns, rows int) Release {
	r := analysed(t, direct([]float64{1, 2}))
	unread, f := &release.Unread{}, &forecast.Forecast{}
	d, noon := &unread.Details, time.Date(2020, 4, 1, 12, 0, 0, 0, time.UTC)
	add := func(name string, lon, lat, value float64) {
		unread.Rows = append(unread.Rows, 7+len(unread.Rows))
		d.Station, d.Lon, d.Lat = append(d.Station, name), append(d.Lon, math.Remainder(lon, 360)), append(d.Lat, lat)
		d.Start, d.End = append(d.Start, noon), append(d.End, noon.Add(time.Hour))
		f.Estimate, f.Lower, f.Upper = append(f.Estimate, value), append(f.Lower, value/2), append(f.Upper, 2*value)
		f.Exceeds, f.Unseen = append(f.Exceeds, value/(value+10)), append(f.Unseen, name != "")
	}
	add(`="Žďár"`, 179.1, 60.1, 3)
	f.Upper[0] = math.Inf(1)
	for cell := range columns * rows {
		add("", 178.5+4*float64(cell%columns)/float64(columns), 60+2*float64(cell/columns)/float64(rows), float64(cell))
	}
	f.Reliance, f.NextStations = &forecast.Reliance{Station: "Brno", Share: 0.4}, []forecast.Candidate{{Station: "Linz", Lon: 179, Lat: 61, Narrowing: 0.25}}
	r.Case.Unread, r.Forecast, r.Case.ReadingUnit, r.Case.Thresholds = unread, f, "nSv/h", []release.Threshold{{Value: 10}}
	return r
}

func TestAForecastOnAGridIsAMap(t *testing.T) {
	r := gridded(t, 4, 5)
	grid, points := r.outlooks()[0].split()
	if grid == nil || !slices.Equal(grid.lons, []float64{178.5, 179.5, -179.5, -178.5}) || len(points) != 1 {
		t.Fatalf("the grid is %+v, beside %v", grid, points)
	}
	for k, cell := range grid.cells {
		if r.Forecast.Estimate[cell.peak] != float64(k) {
			t.Errorf("cell %d shows %g", k, r.Forecast.Estimate[cell.peak])
		}
	}
	shows(t, written(t, r.WriteHTML), "<image", "chance of passing 10 nSv/h", "66%", "More likely than not at 9 of 21 places", `Žďár&#34; \*`, "1.50 or more", "most is Brno, with 40%", `1\. Linz<td[^>]*>25\.0%`)
	if grid, _ := gridded(t, 20, 1).outlooks()[0].split(); grid != nil {
		t.Error("a line of places is taken for a grid")
	}
}

func TestForecastFilesAgree(t *testing.T) {
	r := gridded(t, 4, 5)
	r.Case.Unread.Details.Kind = slices.Repeat([]dataset.Kind{{Medium: dataset.Dose, Unit: "nSv/h"}}, 21)
	var streamed, whole map[string]any
	if err := errors.Join(json.Unmarshal([]byte(written(t, r.WriteJSON)), &streamed),
		json.Unmarshal([]byte(written(t, func(w io.Writer) error { return WriteJSON(w, r.JSON()) })), &whole)); err != nil || !reflect.DeepEqual(streamed, whole) {
		t.Fatalf("the streamed JSON differs from the whole, or %v", err)
	}
	want := map[string]any{
		"row": 7.0, "station": `="Žďár"`, "lon": 179.1, "lat": 60.1, "start": "2020-04-01T12:00:00Z", "end": "2020-04-01T13:00:00Z",
		"estimate": 3.0, "lower": 1.5, "upper": nil, "exceeds": 3.0 / 13, "seen": false, "kind": "dose", "unit": "nSv/h",
	}
	if got := streamed["forecast"].([]any); len(got) != 21 || !reflect.DeepEqual(got[0], want) {
		t.Errorf("the first of %d forecasts is %v", len(got), got[0])
	}
	columns := csvColumns(t, written(t, r.WriteForecastCSV))
	if columns["station"][0] != `'="Žďár"` || columns["upper"][0] != "" || columns["row"][20] != "27" || columns["estimate"][20] != "19" {
		t.Errorf("forecast.csv holds %v", columns)
	}
}

func BenchmarkAMillionForecasts(b *testing.B) {
	r := gridded(b, 1000, 1000)
	for name, write := range map[string]func(io.Writer) error{"json": r.WriteJSON, "html": r.WriteHTML, "csv": r.WriteForecastCSV} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := write(io.Discard); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
