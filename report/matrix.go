package report

import (
	"encoding/csv"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
	"github.com/retrodict/retrodict/internal/table"
	"github.com/retrodict/retrodict/linop"
)

// MatrixHeaders returns the headers of a labelled matrix's columns: its own, or else those of its axes.
func MatrixHeaders(matrix *dataset.Array) []string {
	if matrix.Columns != nil || len(matrix.Axes) < 2 {
		return matrix.Columns
	}
	return table.Headers(matrix.Axes[1:])
}

// MatrixRow returns one row of a labelled matrix. A sparse one is written out in the buffer, which has room for it.
func MatrixRow(matrix *dataset.Array, row int, buffer []float64) []float64 {
	if sparse, ok := matrix.Stored.(*linop.Sparse); ok {
		return sparse.RowBlock(buffer, row, row+1)
	}
	return matrix.Data[row*len(buffer):][:len(buffer)]
}

// WriteMatrixCSV writes a labelled matrix, as package transport and release.Sample return it, in the form that release.Load reads.
func WriteMatrixCSV(w io.Writer, matrix *dataset.Array) error {
	out, labels, buffer := csv.NewWriter(w), rowLabels(matrix.Rows), make([]float64, matrix.Shape[1])
	var record []string
	for _, label := range labels {
		record = append(record, label.header)
	}
	for _, header := range MatrixHeaders(matrix) {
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
		for _, v := range MatrixRow(matrix, row, buffer) {
			text := "0"
			if v != 0 {
				text = strconv.FormatFloat(v, 'g', -1, 64)
			}
			record = append(record, text)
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
	names := func(header string, name func(row int) string) {
		labels = append(labels, rowLabel{header, func(row int) string {
			text := name(row)
			if strings.HasPrefix(text, "#") || strings.HasPrefix(text, "%") {
				return "'" + inert(text) // or the line would be a comment
			}
			return inert(text)
		}})
	}
	numbers := func(header string, all []float64) {
		if all != nil {
			labels = append(labels, rowLabel{header, func(row int) string {
				if math.IsNaN(all[row]) {
					return ""
				}
				return strconv.FormatFloat(all[row], 'f', -1, 64)
			}})
		}
	}
	times := func(header string, all []time.Time) {
		if all != nil && !rows.Undated {
			labels = append(labels, rowLabel{header, func(row int) string {
				if all[row].IsZero() {
					return ""
				}
				return cell.Stamp(all[row])
			}})
		}
	}
	kinds := func(header string, part func(dataset.Kind) string) {
		if slices.ContainsFunc(rows.Kind, func(kind dataset.Kind) bool { return part(kind) != "" }) {
			names(header, func(row int) string { return part(rows.Kind[row]) })
		}
	}
	if rows.Station != nil {
		names("station", func(row int) string { return rows.Station[row] })
	}
	numbers("lon", rows.Lon)
	numbers("lat", rows.Lat)
	numbers("height", rows.Height)
	times("start", rows.Start)
	times("end", rows.End)
	kinds("species", func(kind dataset.Kind) string { return kind.Species })
	kinds("kind", func(kind dataset.Kind) string { return kind.Medium })
	kinds("unit", func(kind dataset.Kind) string { return kind.Unit })
	return labels
}
