package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/retrodict/retrodict/internal/jsonnum"
)

// WriteForecastCSV writes one row for each row of the matrix that has no reading. It needs a Forecast.
func (r Release) WriteForecastCSV(w io.Writer) error {
	if !r.hasForecast() {
		return errors.New("there is no forecast to write")
	}
	f, unread := r.Forecast, r.Case.Unread
	place := placeColumns(unread.Details, func(row int) int { return unread.Rows[row] })
	return writeCSV(w, len(f.Estimate), slices.Concat(place, []csvColumn{
		numberColumn("estimate", f.Estimate),
		numberColumn("lower", f.Lower),
		numberColumn("upper", f.Upper),
		numberColumn("exceeds", f.Exceeds),
		column("seen", true, func(row int) string { return strconv.FormatBool(!f.Unseen[row]) }),
	}, kindColumns(unread.Details, len(f.Estimate), r.Case.ReadingUnit)))
}

// forecastJSON is the list of forecasts. It can be written a row at a time, since there may be millions.
type forecastJSON struct{ Release }

// MarshalJSON implements [json.Marshaler].
func (f forecastJSON) MarshalJSON() ([]byte, error) {
	var text bytes.Buffer
	err := f.write(&text)
	return text.Bytes(), err
}

func (f forecastJSON) write(w io.Writer) error {
	if !f.hasForecast() {
		_, err := io.WriteString(w, "[]")
		return err
	}
	out, d, forecast := bufio.NewWriter(w), f.Case.Unread.Details, f.Forecast
	var line []byte
	key := func(name string) { line = append(append(append(line, `, "`...), name...), `": `...) }
	number := func(name string, v float64) { key(name); line = jsonnum.Append(line, v) }
	text := func(name, value string) {
		key(name)
		if quoted, _ := json.Marshal(value); value != "" {
			line = append(line, quoted...)
		} else {
			line = append(line, "null"...)
		}
	}
	opening := "["
	for i, row := range f.Case.Unread.Rows {
		line = strconv.AppendInt(append(append(line[:0], opening...), "\n    {\"row\": "...), int64(row), 10)
		text("station", entry(d.Station, i))
		if len(d.Lon) > 0 && len(d.Lat) > 0 {
			number("lon", d.Lon[i])
			number("lat", d.Lat[i])
		}
		text("start", readingTime(entry(d.Start, i), d.Undated, time.RFC3339Nano))
		text("end", readingTime(entry(d.End, i), d.Undated, time.RFC3339Nano))
		number("estimate", forecast.Estimate[i])
		number("lower", forecast.Lower[i])
		number("upper", forecast.Upper[i])
		number("exceeds", forecast.Exceeds[i])
		key("seen")
		line = strconv.AppendBool(line, !forecast.Unseen[i])
		kind := entry(d.Kind, i)
		for _, field := range [...][2]string{{"kind", kind.Medium}, {"species", kind.Species}, {"unit", kind.Unit}} {
			if field[1] != "" {
				text(field[0], field[1])
			}
		}
		if _, err := out.Write(append(line, '}')); err != nil {
			return err
		}
		opening = ","
	}
	out.WriteString("\n  ]")
	return out.Flush()
}

type nextStationJSON struct {
	Station   string         `json:"station"`
	Lon       jsonnum.Number `json:"lon"`
	Lat       jsonnum.Number `json:"lat"`
	Narrowing jsonnum.Number `json:"narrowing"`
}

func (r Release) nextStationsAsJSON() []nextStationJSON {
	out := []nextStationJSON{}
	if r.Forecast != nil {
		for _, next := range r.Forecast.NextStations {
			out = append(out, nextStationJSON{next.Station, jsonnum.Number(next.Lon), jsonnum.Number(next.Lat), jsonnum.Number(next.Narrowing)})
		}
	}
	return out
}
