package report

import (
	"archive/zip"
	"fmt"
	"io"
	"time"

	"github.com/retrodict/retrodict/format/npy"
)

// namedArray is a member of an npz file.
type namedArray struct {
	name  string
	write func(w io.Writer) error
}

func numbersNamed[T float64 | float32 | uint8](name string, values []T, shape ...int) namedArray {
	return namedArray{name, func(w io.Writer) error { return npy.Write(w, shape, values) }}
}

func writeArchive(w io.Writer, arrays []namedArray) error {
	archive := zip.NewWriter(w)
	for _, array := range arrays {
		member, err := archive.Create(array.name + ".npy")
		if err == nil {
			err = array.write(member)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

func (l Location) coordinates() []namedArray {
	east, north := "lon", "lat"
	if l.Metres {
		east, north = "x", "y"
	}
	return []namedArray{numbersNamed(east, l.X, len(l.X)), numbersNamed(north, l.Y, len(l.Y))}
}

// WriteMaps writes the maps and their coordinates as an npz file.
func (l Location) WriteMaps(w io.Writer) error {
	rows, columns, region := len(l.Y), len(l.X), make([]uint8, l.Cells())
	for _, cell := range l.Region.Cells {
		region[cell] = 1
	}
	arrays := append(l.coordinates(), numbersNamed("probability", l.Probability, rows, columns), numbersNamed("region", region, rows, columns),
		numbersNamed("correlation", l.Correlation, rows, columns), numbersNamed("field_of_regard", l.FieldOfRegard, rows, columns))
	for k := 0; len(l.Sources) > 1 && k < len(l.Sources); k++ {
		arrays = append(arrays, numbersNamed(fmt.Sprint("probability_", k+1), l.Sources[k].Probability, rows, columns))
	}
	return writeArchive(w, arrays)
}

// WriteSimulatedFields writes the simulation's fields as an npz file, with the axes reading, time, lat and lon.
func (l Location) WriteSimulatedFields(w io.Writer) error {
	f := l.Truth.Fields
	starts := make([]time.Time, len(f.Steps))
	for k, step := range f.Steps {
		starts[k] = step.Start
	}
	size := len(f.Steps) * f.Cells()
	values := make([]float32, len(f.Runs)*size)
	for reading, field := range f.Mean() {
		for _, plane := range field {
			for k, cell := range plane.Cells {
				values[reading*size+plane.Step*f.Cells()+int(cell)] = plane.Values[k]
			}
		}
	}
	return writeArchive(w, append(l.coordinates(), numbersNamed("fields", values, len(f.Runs), len(f.Steps), len(f.Y), len(f.X)),
		namedArray{"time", func(w io.Writer) error { return npy.WriteTimes(w, starts) }}))
}

// WriteSimulatedReadings writes the simulation's readings as a table.
func (l Location) WriteSimulatedReadings(w io.Writer) error {
	r := l.Truth.Fields.Readings
	times := func(name string, values []time.Time) csvColumn {
		return column(name, true, func(i int) string { return values[i].Format(time.RFC3339) })
	}
	return writeCSV(w, len(r.Value), []csvColumn{textColumn("station", r.Station), numberColumn("lon", r.Lon), numberColumn("lat", r.Lat),
		times("start", r.Start), times("end", r.End), column("value ("+r.Unit+")", true, func(i int) string {
			if r.Below[i] {
				return "<" + csvNumber(r.Limit[i])
			}
			return csvNumber(r.Value[i])
		})})
}

// WriteSimulatedSites writes the simulation's sites as a table.
func (l Location) WriteSimulatedSites(w io.Writer) error {
	sites := l.Truth.Sites
	return writeCSV(w, len(sites), []csvColumn{column("name", true, func(i int) string { return sites[i].Name }),
		column("lon", true, func(i int) string { return csvNumber(sites[i].X) }), column("lat", true, func(i int) string { return csvNumber(sites[i].Y) })})
}
