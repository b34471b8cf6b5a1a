package match

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
)

// Place says where a reading, or a row of a matrix, lies in its file.
func Place(m *dataset.Measurements, i int) string {
	if m != nil && m.Line != nil && (len(m.Line) < 2 || m.Line[0] != m.Line[1]) {
		return fmt.Sprintf("line %d", m.Line[i])
	}
	return fmt.Sprintf("row %d", i+1)
}

// Label describes a reading or a row, as "S001 at 2020-04-01T03:00Z (line 7)".
func Label(m *dataset.Measurements, i int) string {
	var words []string
	if m.Station != nil {
		words = append(words, cell.Excerpt(m.Station[i]))
	}
	if m.Start != nil && m.Undated {
		words = append(words, fmt.Sprint("at ", dataset.UndatedNumber(m.Start[i])))
	} else if m.Start != nil && !m.Start[i].IsZero() {
		words = append(words, "at "+cell.Stamp(m.Start[i]))
	}
	return strings.Join(append(words, "("+Place(m, i)+")"), " ")
}

// StationsByPosition names each reading's station after its place, such as "48.7964N 16.4753E".
func StationsByPosition(d dataset.Details) []string {
	if d.Lon == nil || len(d.Lon) != len(d.Lat) {
		return nil
	}
	stations, named := make([]string, len(d.Lon)), map[[2]float64]string{}
	degrees := func(v float64, positive, negative string) string {
		if v < 0 {
			positive = negative
		}
		return fmt.Sprint(math.Round(math.Abs(v)*1e5)/1e5, positive)
	}
	for i, lon := range d.Lon {
		place := [2]float64{lon, d.Lat[i]}
		if stations[i] = named[place]; stations[i] == "" && !math.IsNaN(lon+d.Lat[i]) {
			stations[i] = degrees(d.Lat[i], "N", "S") + " " + degrees(lon, "E", "W")
			named[place] = stations[i]
		}
	}
	return stations
}

// Fill takes from the labels of a matrix's rows what their readings do not say.
func Fill(d *dataset.Details, labels dataset.Details) {
	if d.Station == nil {
		d.Station = labels.Station
	}
	if d.Lon == nil || d.Lat == nil {
		d.Lon, d.Lat = labels.Lon, labels.Lat
	}
	if d.Height == nil {
		d.Height = labels.Height
	}
	if d.Kind == nil {
		d.Kind = labels.Kind
	}
	if d.Start == nil || !hasPeriods(*d) && hasPeriods(labels) {
		d.Start, d.End, d.Undated = labels.Start, labels.End, labels.Undated
	}
}

func hasPeriods(d dataset.Details) bool { return d.End != nil && !slices.Equal(d.Start, d.End) }
