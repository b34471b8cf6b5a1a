package report

import (
	"bytes"
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/release"
)

// csvColumn is a column of a CSV file. It is left out unless present.
type csvColumn struct {
	name    string
	present bool
	cell    func(row int) string
}

// WriteEstimateCSV writes one row for each column of the matrix, in their order.
func (r Release) WriteEstimateCSV(w io.Writer) error {
	c, layout := r.Case, r.Case.Layout()
	species, steps := make([]string, len(r.Result.X)), make([]int, len(r.Result.X))
	for k, total := range r.Totals {
		for step := range layout.Steps {
			species[layout.Index(k, step)], steps[layout.Index(k, step)] = total.Name, step
		}
	}
	bounds := func(row int) (start, end string) {
		from, to := c.Bounds(release.Period{First: steps[row], Last: steps[row]})
		return stamp(from), stamp(to)
	}
	unseen := marks(len(steps), r.Result.Unseen)
	return writeCSV(w, len(steps), []csvColumn{
		{"species", len(c.Species) > 0, textColumn("", species).cell},
		{"step", true, func(row int) string { return strconv.Itoa(steps[row] + 1) }},
		{"start", c.Times != nil, func(row int) string { start, _ := bounds(row); return start }},
		{"end", c.Times != nil, func(row int) string { _, end := bounds(row); return end }},
		numberColumn("estimate", r.Result.X),
		{"lower", true, numberColumn("", r.Lower).cell},
		{"upper", true, numberColumn("", r.Upper).cell},
		{"unit", c.Unit != "", func(int) string { return inert(c.Unit) }},
		{"seen", true, func(row int) string { return strconv.FormatBool(!unseen[row]) }},
		numberColumn("visibility", r.Result.Visibility),
		numberColumn("first_guess", c.FirstGuess),
		numberColumn("truth", c.Truth),
	})
}

// WriteFitCSV writes one row for each reading that was used.
func (r Release) WriteFitCSV(w io.Writer) error {
	c, d := r.Case, r.Case.Details
	unexplained, faulty := marks(len(c.Y), r.Result.Unexplained), marks(len(c.Y), r.Result.Faulty)
	status := func(row int) string {
		switch {
		case unexplained[row]:
			return "unexplained"
		case faulty[row]:
			return "faulty"
		case c.BelowLimit(row):
			return "below_limit"
		}
		return "ok"
	}
	return writeCSV(w, len(c.Y), []csvColumn{
		{"row", true, func(row int) string { return strconv.Itoa(c.Row(row)) }},
		textColumn("station", d.Station),
		numberColumn("lon", d.Lon),
		numberColumn("lat", d.Lat),
		{"start", len(d.Start) > 0, func(row int) string { return r.readingTime(d.Start[row], time.RFC3339Nano) }},
		{"end", len(d.End) > 0, func(row int) string { return r.readingTime(d.End[row], time.RFC3339Nano) }},
		numberColumn("measured", c.Y),
		numberColumn("sigma", d.Sigma),
		numberColumn("limit", d.Limit),
		numberColumn("modelled", r.Result.Fitted),
		numberColumn("background", r.Result.Background),
		{"residual", true, func(row int) string { return csvNumber(r.Residual(row)) }},
		{"unit", c.ReadingUnit != "", func(int) string { return inert(c.ReadingUnit) }},
		{"status", true, status},
	})
}

// marks is true at the listed indices.
func marks(n int, indices []int) []bool {
	marked := make([]bool, n)
	for _, i := range indices {
		marked[i] = true
	}
	return marked
}

func textColumn(name string, values []string) csvColumn {
	return csvColumn{name, len(values) > 0, func(row int) string { return inert(values[row]) }}
}

func numberColumn(name string, values []float64) csvColumn {
	return csvColumn{name, len(values) > 0, func(row int) string {
		if values == nil {
			return ""
		}
		return csvNumber(values[row])
	}}
}

func csvNumber(v float64) string {
	if !finite(v) {
		return ""
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}

// inert puts an apostrophe before text that a spreadsheet would run as a formula. Where a spreadsheet
// is set to cut lines at semicolons or tabs, a cell can also begin after one of those.
func inert(text string) string {
	var safe strings.Builder
	cellBegins := true
	for _, r := range english.Printable(text) {
		if cellBegins && strings.ContainsRune("=+-@", r) {
			safe.WriteByte('\'')
		}
		safe.WriteRune(r)
		cellBegins = strings.ContainsRune(";\t\n", r) || cellBegins && (r == ' ' || r == '"')
	}
	return safe.String()
}

func writeCSV(w io.Writer, rows int, columns []csvColumn) error {
	columns = slices.DeleteFunc(columns, func(c csvColumn) bool { return !c.present })
	var text bytes.Buffer
	writer := csv.NewWriter(&text)
	record := make([]string, len(columns))
	for row := -1; row < rows; row++ {
		for j, column := range columns {
			if record[j] = column.name; row >= 0 {
				record[j] = column.cell(row)
			}
		}
		if err := writer.Write(record); err != nil {
			return err
		}
	}
	writer.Flush()
	// Excel reads UTF-8 only after a byte-order mark. Plain ASCII goes without, for simpler readers.
	if utf8.RuneCount(text.Bytes()) < text.Len() {
		if _, err := io.WriteString(w, "\ufeff"); err != nil {
			return err
		}
	}
	_, err := text.WriteTo(w)
	return err
}
