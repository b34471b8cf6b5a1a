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
	"github.com/retrodict/retrodict/internal/cell"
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
	// PointsAreDecimal says that no point can set off thousands, as where all such cells are a spreadsheet's own numbers.
	PointsAreDecimal bool
}

// Chunk is a run of rows.
type Chunk interface {
	// MaxRows bounds the number of rows that have about this many cells, or more.
	MaxRows(width int) int
	// Scan visits each row, with its cells trimmed and its line counted from 1, until visit returns an error.
	// It may reuse the slice, but not the strings.
	// Text may first offer a line without quotes to take, if that is not nil, and skips the line if it is taken.
	Scan(take func(line int, text string) bool, visit func(line int, cells []string) error) error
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
	if strings.HasPrefix(s, "```") {
		return true
	}
	if s == "" || s[0] != '#' && s[0] != '%' || cell.Missing(s) || s[len(s)-1] == '!' && s == strings.ToUpper(s) && len(s) < 9 {
		return false
	}
	_, err := strconv.ParseUint(s[1:], 10, 32)
	return err != nil || len(cells) == 1
}

// isReading reports whether a cell holds a number, or a bound.
func isReading(s string) bool {
	_, ok := cell.Number(strings.TrimLeft(s, boundMarks))
	return ok
}

// firstRows returns enough rows to tell the layout by.
func firstRows(sheet Sheet) ([]row, error) {
	var rows []row
	enough := errors.New("enough")
	withNumbers, cellsSeen := 0, 0
	for _, chunk := range sheet.Chunks {
		err := chunk.Scan(nil, func(line int, cells []string) error {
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
