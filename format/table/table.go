// Package table interprets a grid of cells, from text or from a spreadsheet, as a labelled matrix or as
// measurements. It finds the header below any titles, and knows the usual names of the columns.
package table

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/cell"
)

// MaxColumns is the most cells in a row.
const MaxColumns = 1 << 20

// Sheet is a grid of cells, in chunks of rows that can be read at the same time.
type Sheet struct {
	Chunks []Chunk
	// Separator is what lay between the cells of a text: ' ' for any white space. It is 0 for a spreadsheet.
	Separator byte
	// Epoch is the day from which a spreadsheet counts its dates. It is the zero time for text.
	Epoch time.Time
}

// Chunk is a run of rows.
type Chunk interface {
	// MaxRows bounds the number of rows that have about this many cells, or more.
	MaxRows(width int) int
	// Scan visits each row, with its cells trimmed and its line counted from 1, until visit returns an error.
	// It may reuse the slice, but not the strings.
	Scan(visit func(line int, cells []string) error) error
}

// Table is a sheet whose header has been found.
type Table struct {
	sheet Sheet
	// columns has one entry for each cell of a row.
	columns []column
	// firstLine is where the data begin, and first holds their first rows.
	firstLine int
	first     []row
	hasHeader bool
	// above counts the rows over the data.
	above int
}

type row struct {
	line    int
	cells   []string
	comment bool
	// The cells that hold something, those that hold a number, and those that hold the name of a known column.
	filled, numbers, names int
}

// New finds the header and the start of the data.
func New(sheet Sheet) (*Table, error) {
	rows, err := firstRows(sheet)
	if err != nil {
		return nil, err
	}
	t := &Table{sheet: sheet}
	var header []string
	sampled := len(rows)
	if header, rows = t.splitHeader(rows); len(rows) == 0 {
		return nil, dataset.Malformed("the table has no rows of numbers; check that this is the right file, and that it is complete")
	}
	t.firstLine, t.hasHeader, t.above = rows[0].line, header != nil, sampled-len(rows)
	t.first = slices.DeleteFunc(rows, func(r row) bool { return r.comment })
	t.describeColumns(header)
	return t, nil
}

// Shape bounds the rows and columns, without reading them.
func (t *Table) Shape() []int {
	rows := -t.above
	for _, chunk := range t.sheet.Chunks {
		rows += chunk.MaxRows(0)
	}
	return []int{max(rows, len(t.first)), len(t.columns)}
}

func isBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(s string) bool { return s != "" })
}

// isComment leaves out the errors of spreadsheets, such as #N/A, and stations such as #12.
func isComment(cells []string) bool {
	s := cells[0]
	if s == "" || s[0] != '#' && s[0] != '%' || cell.Missing(s) || s[len(s)-1] == '!' && s == strings.ToUpper(s) && len(s) < 9 {
		return false
	}
	_, err := strconv.ParseUint(s[1:], 10, 32)
	return err != nil || len(cells) == 1
}

// isReading reports whether a cell holds a number, or one that a reading is below.
func isReading(s string) bool {
	_, ok := cell.Number(strings.TrimLeft(s, "<≤= "))
	return ok
}

// firstRows returns enough rows to tell the layout by.
func firstRows(sheet Sheet) ([]row, error) {
	var rows []row
	enough := errors.New("enough")
	withNumbers, cellsSeen := 0, 0
	for _, chunk := range sheet.Chunks {
		err := chunk.Scan(func(line int, cells []string) error {
			if isBlank(cells) {
				return nil
			}
			r := row{line: line, cells: slices.Clone(cells), comment: isComment(cells)}
			if r.comment {
				if r.cells[0] = strings.TrimLeft(cells[0], "#% "); r.cells[0] == "" && sheet.Separator == ' ' {
					r.cells = r.cells[1:]
				}
			}
			r.count()
			rows, cellsSeen = append(rows, r), cellsSeen+len(cells)
			if r.numbers > 0 && !r.comment {
				withNumbers++
			}
			if withNumbers >= 48 || withNumbers >= 6 && cellsSeen > 20_000 || len(rows) == 10_000 || cellsSeen > 4*MaxColumns {
				return enough
			}
			return nil
		})
		if err == enough {
			break
		} else if err != nil {
			return nil, err
		}
	}
	return rows, nil
}

func (r *row) count() {
	for _, s := range r.cells {
		if s == "" {
			continue
		}
		r.filled++
		if isReading(s) || cell.Missing(s) && len(r.cells) == 1 {
			r.numbers++
		} else if role, exact := roleOf(s); role != unknown && exact {
			r.names++
		}
	}
}

// splitHeader drops the titles, and returns the header, if there is one, and the rows after it.
func (t *Table) splitHeader(rows []row) (header []string, data []row) {
	numeric := slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.comment || r.numbers == 0 })
	if len(numeric) == 0 {
		return nil, nil
	}
	numeric = numeric[len(numeric)/2:]
	slices.SortStableFunc(numeric, func(a, b row) int { return a.filled - b.filled })
	typical := numeric[len(numeric)/2]
	fits := func(r row) bool { return len(r.cells) == len(typical.cells) || len(r.cells) == len(typical.cells)-1 }

	best := -1
	for i, r := range rows {
		if r.line >= typical.line {
			break
		}
		// A sentence falls apart into words, one of which may be a column's name.
		sentence := (r.comment || t.sheet.Separator == ' ') && (len(r.cells) != len(typical.cells) && 2*r.names <= r.filled || r.comment && r.names == 1 && r.filled > 1)
		if r.names > 0 && 2*r.filled > typical.filled && !sentence && (best < 0 || r.names > rows[best].names || r.names == rows[best].names && i == best+1 && r.numbers == 0) {
			best = i
		}
	}
	if best >= 0 {
		return rows[best].cells, afterHeader(rows[best].cells, rows[best+1:])
	}

	first := slices.IndexFunc(rows, func(r row) bool {
		return !r.comment && r.numbers > 0 && (r.numbers == r.filled || len(r.cells) == len(typical.cells) && 2*r.numbers > typical.numbers)
	})
	if first+1 < len(rows) {
		if header := t.numericHeader(rows[first], rows[first+1]); header != nil {
			return header, afterHeader(header, rows[first+1:])
		}
	}
	for i := first - 1; i >= max(0, first-2); i-- {
		if r := rows[i]; r.numbers == 0 && 2*r.filled >= typical.filled && (fits(r) || t.sheet.Separator != ' ' && !r.comment) && (i == 0 || !isUnits(r)) {
			return r.cells, rows[first:]
		}
	}
	return nil, rows[first:]
}

// afterHeader drops comments, rules and a row of units from below the header, to which it adds the units.
func afterHeader(header []string, rows []row) []row {
	for len(rows) > 0 {
		r := rows[0]
		if isUnits(r) {
			for j, unit := range r.cells[:min(len(header), len(r.cells))] {
				if unit = strings.Trim(unit, "()[]"); unit != "" && header[j] != "" {
					header[j] += " (" + unit + ")"
				}
			}
		} else if joined := strings.Join(r.cells, ""); !r.comment && (strings.Trim(joined, "-=:+") != "" || len(joined) < 2*r.filled+1) {
			break
		}
		rows = rows[1:]
	}
	return rows
}

func isUnits(r row) bool {
	return r.numbers == 0 && !r.comment && !slices.ContainsFunc(r.cells, cell.IsTime) && slices.ContainsFunc(r.cells, func(s string) bool {
		return !cell.Missing(s) && (strings.ContainsAny(s[:1], "([°") || strings.Contains(s, "/") && !strings.HasPrefix(s, "#") ||
			strings.Contains(s, "Bq") || strings.Contains(s, "Sv") || strings.HasPrefix(s, "deg") || s == "UTC" || s == "kg")
	})
}

// numericHeader recognises the headers that are themselves numbers: pandas' 0, 1, 2, …, and release times as
// a spreadsheet's day numbers, which is how HYSPLIT's c2array heads all columns but the last.
func (t *Table) numericHeader(first, second row) []string {
	counts := func(cells []string) bool {
		for j, s := range cells {
			if s != strconv.Itoa(j) {
				return false
			}
		}
		return true
	}
	if cells := first.cells; cells[0] == "" && len(cells) > 1 && counts(cells[1:]) && second.cells[0] != "" ||
		len(cells) >= 3 && counts(cells) && strings.ContainsAny(strings.Join(second.cells, ""), ".,") && t.sheet.Separator != ' ' {
		return cells
	}
	days := func(cells []string) int {
		previous := 0.0
		for j, s := range cells {
			day, _ := cell.Number(s)
			if !isDayNumber(day) || day <= previous || j > 0 && day > previous+31 {
				return j
			}
			previous = day
		}
		return len(cells)
	}
	if count := days(first.cells); count >= 2 && count >= second.filled-1 && days(second.cells) < 2 {
		header := append(slices.Clone(first.cells[:count]), "value")
		return header[:max(count, min(len(header), second.filled))]
	}
	return nil
}

// isDayNumber reports whether a number could be a spreadsheet's date between 1954 and 2119.
func isDayNumber(v float64) bool { return v > 20_000 && v < 80_000 }
