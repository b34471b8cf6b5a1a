// Package datem reads measurements in the format of NOAA's Data Archive of Tracer Experiments and Meteorology:
// two header lines, then "year month day HHMM duration lat lon value station [height]", in UTC.
package datem

import (
	"math"
	"slices"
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
		fields := fieldsOf(text[:min(len(text), 256)])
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
	samples, number, found := firstSample(content)
	header, content := strings.TrimSpace(strings.TrimSuffix(content, samples)), samples
	if !found {
		return nil, dataset.Malformed("this is not a DATEM file, whose lines are %q", layout)
	}
	m := &dataset.Measurements{}
	number--
	bounds, hasHeights := map[int]string{}, namesHeight(header[strings.LastIndexByte(header, '\n')+1:])
	for line := range strings.Lines(content) {
		number++
		fields := fieldsOf(line)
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
		lat, isLat := cell.Plain(fields[latField])
		lon, isLon := cell.Plain(fields[lonField])
		if !isLat || !isLon || !(math.Abs(lat) <= 90 && math.Abs(lon) <= 360) {
			return nil, dataset.Malformed("line %d: %q is not a latitude and a longitude; correct them", number, cell.Excerpt(fields[latField]+" "+fields[lonField]))
		}
		reading := strings.TrimLeft(fields[valueField], "<>")
		isBound := reading != fields[valueField]
		value, ok := cell.Plain(reading)
		if !ok && cell.Missing(reading) || value < 0 {
			value = math.NaN()
		} else if !ok || math.IsInf(value, 0) || isBound && !(value > 0) {
			return nil, dataset.Malformed("line %d: %q is not a reading; write a number, or NaN for a missing one", number, cell.Excerpt(fields[valueField]))
		}
		station := ""
		if len(fields) > 8 {
			station = strings.Clone(fields[stationField])
		}
		if isBound && value > 0 {
			bounds[len(m.Value)] = fields[valueField][:1]
		}
		if hasHeights = hasHeights && len(fields) > heightField; hasHeights {
			height, isNumber := cell.Plain(fields[heightField])
			if hasHeights = isNumber || cell.Missing(fields[heightField]); !isNumber || !(height >= 0) || math.IsInf(height, 0) {
				height = math.NaN()
			}
			m.Height = append(m.Height, height)
		}
		m.Value, m.Line, m.Station = append(m.Value, value), append(m.Line, number), append(m.Station, station)
		m.Lat, m.Lon, m.Start, m.End = append(m.Lat, lat), append(m.Lon, lon), append(m.Start, start), append(m.End, end)
	}
	if strings.Join(m.Station, "") == "" {
		m.Station = nil
	}
	if !hasHeights {
		m.Height = nil
	}
	for i, mark := range bounds {
		if mark == "<" {
			m.SetBelow(i, m.Value[i])
		} else {
			m.SetAbove(i, m.Value[i])
		}
	}
	return m, nil
}

// namesHeight reports whether the line of column names, if it goes so far, calls the one after the station a height.
func namesHeight(header string) bool {
	names := strings.Fields(strings.ToLower(header))
	return len(names) <= heightField || slices.ContainsFunc(names[stationField:], func(name string) bool {
		name, _, _ = strings.Cut(name, "(")
		return slices.Contains([]string{"height", "hgt", "ht", "alt", "altitude", "agl", "magl", "level", "lvl", "lev", "z", "zagl"}, name)
	})
}
