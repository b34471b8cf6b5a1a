package report

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
)

// WriteMatrixCSV writes a labelled matrix, as release.Sample returns it, in the form that release.Load reads.
func WriteMatrixCSV(w io.Writer, matrix *dataset.Array) error {
	out, width := csv.NewWriter(w), len(matrix.Columns)
	labels := rowLabels(matrix.Rows)
	var record []string
	for _, label := range labels {
		record = append(record, label.header)
	}
	for _, header := range matrix.Columns {
		record = append(record, inert(header))
	}
	for row := 0; ; row++ {
		if err := out.Write(record); err != nil || row == matrix.Shape[0] {
			out.Flush()
			return out.Error()
		}
		record = record[:0]
		for _, label := range labels {
			record = append(record, label.text(row))
		}
		for _, v := range matrix.Data[row*width:][:width] {
			record = append(record, strconv.FormatFloat(v, 'g', -1, 64))
		}
	}
}

type rowLabel struct {
	header string
	text   func(row int) string
}

func rowLabels(rows *dataset.Measurements) (labels []rowLabel) {
	if rows == nil {
		return nil
	}
	names := func(header string, all []string) {
		if all != nil {
			labels = append(labels, rowLabel{header, func(row int) string {
				if strings.HasPrefix(all[row], "#") || strings.HasPrefix(all[row], "%") {
					return "'" + inert(all[row]) // or the line would be a comment
				}
				return inert(all[row])
			}})
		}
	}
	degrees := func(header string, all []float64) {
		if all != nil {
			labels = append(labels, rowLabel{header, func(row int) string { return strconv.FormatFloat(all[row], 'f', -1, 64) }})
		}
	}
	times := func(header string, all []time.Time) {
		if all != nil {
			labels = append(labels, rowLabel{header, func(row int) string { return cell.Stamp(all[row]) }})
		}
	}
	names("station", rows.Station)
	degrees("lon", rows.Lon)
	degrees("lat", rows.Lat)
	times("start", rows.Start)
	times("end", rows.End)
	names("species", rows.SpeciesNames())
	return labels
}
