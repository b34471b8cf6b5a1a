package report

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/kernel/finite"
)

// csvColumn is a column of a CSV file. It is left out unless present.
type csvColumn struct {
	name    string
	present bool
	cell    func(row int) string
	// wide says that some cell is not ASCII.
	wide bool
}

func column(name string, present bool, cell func(row int) string) csvColumn {
	return csvColumn{name: name, present: present, cell: cell}
}

// namesColumn holds names[of(row)]. It is present if any of them is not empty.
func namesColumn(name string, names []string, of func(row int) int) csvColumn {
	return csvColumn{
		name: name, cell: func(row int) string { return inert(names[of(row)]) },
		present: slices.ContainsFunc(names, func(text string) bool { return text != "" }),
		wide:    slices.ContainsFunc(names, func(text string) bool { text = inert(text); return utf8.RuneCountInString(text) < len(text) }),
	}
}

func textColumn(name string, values []string) csvColumn {
	c := namesColumn(name, values, func(row int) int { return row })
	c.present = len(values) > 0
	return c
}

func numberColumn(name string, values []float64) csvColumn {
	return column(name, len(values) > 0, func(row int) string {
		if values == nil {
			return ""
		}
		return csvNumber(values[row])
	})
}

func csvNumber(v float64) string {
	if !finite.Is(v) {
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

// writeCSV holds no more than a row in memory.
func writeCSV(w io.Writer, rows int, columns []csvColumn) error {
	columns = slices.DeleteFunc(columns, func(c csvColumn) bool { return !c.present })
	// Excel reads UTF-8 only after a byte-order mark. Plain ASCII goes without, for simpler readers.
	if slices.ContainsFunc(columns, func(c csvColumn) bool { return c.wide }) {
		if _, err := io.WriteString(w, "\ufeff"); err != nil {
			return err
		}
	}
	writer := csv.NewWriter(w)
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
	return writer.Error()
}
