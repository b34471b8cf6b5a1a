// Package datem reads measurements in the format of NOAA's Data Archive of Tracer Experiments and Meteorology:
// two header lines, then "year month day HHMM duration lat lon value station", in UTC.
package datem

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
)

const layout = "year month day HHMM duration(HHMM) lat lon value station"

// Recognise reports whether a text is DATEM: its first sample, within its first lines, is a date and a time in whole numbers,
// followed by a duration of four digits or more, a position and a value.
func Recognise(content string) bool {
	_, _, found := firstSample(content)
	return found
}

// firstSample returns the text from the first sample on, and that sample's line.
func firstSample(content string) (rest string, line int, found bool) {
	for line = 1; line <= 12 && content != ""; line++ {
		text, after, _ := strings.Cut(content, "\n")
		fields := strings.Fields(text[:min(len(text), 256)])
		if len(fields) >= 8 && len(fields) <= 14 && (line > 1 && len(fields[0]) == 4 || len(fields[3]) == 4 && len(fields[4]) >= 4) {
			if _, _, ok := period(fields); ok {
				return content, line, true
			}
		}
		if len(fields) >= 8 && strings.Trim(text, "0123456789.eE+- \t\r") == "" {
			break // a row of some other matrix
		}
		content = after
	}
	return "", 0, false
}

func period(fields []string) (start, end time.Time, ok bool) {
	var whole [5]int
	for i := range whole {
		v, err := strconv.ParseUint(fields[i], 10, 20)
		if err != nil {
			return start, end, false
		}
		whole[i] = int(v)
	}
	hhmm := func(v int) time.Duration { return time.Duration(v/100*60+v%100) * time.Minute }
	day := time.Date(cell.FullYear(whole[0]), time.Month(whole[1]), whole[2], 0, 0, 0, 0, time.UTC)
	start = day.Add(hhmm(whole[3]))
	ok = day.Year() > 1900 && day.Year() < 2200 && int(day.Month()) == whole[1] && day.Day() == whole[2] &&
		whole[3] <= 2400 && whole[3]%100 < 60 && whole[4]%100 < 60
	return start, start.Add(hhmm(whole[4])), ok
}

// Read reads a DATEM text. A negative value is the archive's mark for a missing reading.
func Read(content string) (*dataset.Measurements, error) {
	content, number, found := firstSample(content)
	if !found {
		return nil, dataset.Malformed("this is not a DATEM file, whose lines are %q", layout)
	}
	m := &dataset.Measurements{}
	number--
	for line := range strings.Lines(content) {
		number++
		fields := strings.Fields(line)
		if len(fields) == 0 || fields[0][0] == '#' {
			continue
		}
		if len(fields) < 8 {
			return nil, dataset.Malformed("line %d has %d fields, where DATEM has %q; complete it, or copy the file again if it was cut short", number, len(fields), layout)
		}
		start, end, ok := period(fields)
		if !ok {
			return nil, dataset.Malformed("line %d: %q is not a date, a time and a duration; write them as 2020 04 01 1800 0300",
				number, cell.Excerpt(strings.Join(fields[:5], " ")))
		}
		lat, isLat := cell.Plain(fields[5])
		lon, isLon := cell.Plain(fields[6])
		if !isLat || !isLon || !(math.Abs(lat) <= 90 && math.Abs(lon) <= 360) {
			return nil, dataset.Malformed("line %d: %q is not a latitude and a longitude; correct them", number, cell.Excerpt(fields[5]+" "+fields[6]))
		}
		reading, below := strings.CutPrefix(fields[7], "<")
		value, ok := cell.Plain(reading)
		if !ok && cell.Missing(reading) || value < 0 {
			value = math.NaN()
		} else if !ok || math.IsInf(value, 0) || below && !(value > 0) {
			return nil, dataset.Malformed("line %d: %q is not a reading; write a number, or NaN for a missing one", number, cell.Excerpt(fields[7]))
		}
		station := ""
		if len(fields) > 8 {
			station = strings.Clone(fields[8])
		}
		if below || m.Below != nil {
			earlier := len(m.Value) - len(m.Below)
			m.Below, m.Limit = append(m.Below, make([]bool, earlier+1)...), append(m.Limit, make([]float64, earlier+1)...)
		}
		if below {
			m.Below[len(m.Value)], m.Limit[len(m.Value)], value = true, value, 0
		}
		m.Value, m.Line, m.Station = append(m.Value, value), append(m.Line, number), append(m.Station, station)
		m.Lat, m.Lon, m.Start, m.End = append(m.Lat, lat), append(m.Lon, lon), append(m.Start, start), append(m.End, end)
	}
	if strings.Join(m.Station, "") == "" {
		m.Station = nil
	}
	return m, nil
}
