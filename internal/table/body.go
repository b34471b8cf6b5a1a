package table

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
	"github.com/retrodict/retrodict/internal/memory"
	"github.com/retrodict/retrodict/internal/parallel"
)

// body is the rows below the header, read by a plan. The cells of its labels are in the plan's columns.
type body struct {
	*plan
	table  *Table
	labels []*column
	// labelAt has the label in each column of the table, or nil.
	labelAt []*column
	lines   []int
	numbers []float64
}

// part is what one chunk gave.
type part struct {
	from, rows, room int
	// note is the fault of a row that is excused if no data follow it: a footnote, or a sum.
	note     error
	err      error
	anyComma bool
}

// read reads all chunks at the same time, each straight into its place in the result.
func (t *Table) read(ctx context.Context, p *plan) (*body, error) {
	b := &body{plan: p, table: t, labels: slices.Concat(p.labels[:]...)}
	parts, room, width := make([]part, len(t.sheet.Chunks)), 0, len(p.matrix)
	for i, chunk := range t.sheet.Chunks {
		parts[i] = part{from: room, room: chunk.MaxRows(b.needed())}
		room += parts[i].room
	}
	count, err := dataset.Count([]int{room, width})
	if err != nil {
		return nil, err
	}
	b.numbers, b.lines = memory.Room[float64](count), make([]int, room)
	b.labelAt = make([]*column, len(t.columns))
	for _, c := range b.labels {
		c.cells, b.labelAt[c.index] = make([]string, room), c
	}
	parallel.For(len(parts), func(_, i int) {
		if parts[i].err = ctx.Err(); parts[i].err == nil {
			parts[i].err = b.readChunk(t.sheet.Chunks[i], &parts[i])
		}
	})

	rows, anyComma := 0, false
	var note error
	for _, part := range parts {
		if part.rows > 0 && note != nil {
			return nil, note
		}
		if part.err != nil {
			return nil, part.err
		}
		if part.from > rows { // close the gap that headers and empty lines left
			copy(b.numbers[rows*width:], b.numbers[part.from*width:][:part.rows*width])
			copy(b.lines[rows:], b.lines[part.from:][:part.rows])
			for _, c := range b.labels {
				copy(c.cells[rows:], c.cells[part.from:][:part.rows])
			}
		}
		rows, anyComma, note = rows+part.rows, anyComma || part.anyComma, cmp.Or(note, part.note)
	}
	if rows == 0 {
		return nil, cmp.Or(note, dataset.Malformed("the table has no rows of numbers; check that the file is complete"))
	}
	b.numbers, b.lines = b.numbers[:rows*width], b.lines[:rows]
	for _, c := range b.labels {
		c.cells = c.cells[:rows]
	}
	if anyComma {
		return b, b.checkDecimalMarks(ctx)
	}
	return b, nil
}

// needed is how many cells a row must have. Empty cells at its end may be left out after the readings.
func (b *body) needed() int {
	last := 0
	if len(b.matrix) > 0 {
		last = b.matrix[len(b.matrix)-1]
	}
	if c := b.one(value); c != nil {
		last = max(last, c.index)
	}
	if b.table.sheet.Separator == ' ' {
		return len(b.table.columns) // nothing shows which cell is left out
	}
	return last + 1
}

// scanData visits the rows of a chunk that lie below the header and hold something.
func (t *Table) scanData(chunk Chunk, take func(int, string) bool, visit func(line int, cells []string) error) error {
	return chunk.Scan(take, func(line int, cells []string) error {
		if line < t.firstLine || isBlank(cells) || isComment(cells) || t.repeatsHeader(cells) {
			return nil
		}
		return visit(line, cells)
	})
}

func (t *Table) repeatsHeader(cells []string) bool {
	return t.hasHeader && slices.EqualFunc(cells, t.columns, func(s string, c column) bool { return s == c.header }) &&
		slices.ContainsFunc(cells, func(s string) bool { return s != "" && !isReading(s) })
}

func (b *body) readChunk(chunk Chunk, part *part) error {
	width, needed := len(b.matrix), b.needed()
	take := func(line int, text string) bool {
		at := part.from + part.rows
		if width == 0 || line < b.table.firstLine || part.note != nil || part.rows == part.room || !b.quickRow(text, at) {
			return false
		}
		b.lines[at] = line
		part.rows++
		return true
	}
	return b.table.scanData(chunk, take, func(line int, cells []string) error {
		if b.table.isNote(cells) {
			part.note = cmp.Or(part.note, dataset.Malformed("line %d: %q is not a row of the table; remove it, or begin it with #", line, cell.Excerpt(cells[0])))
			return nil
		}
		if part.note != nil {
			return part.note
		}
		if err := b.table.checkWidth(line, cells, needed); err != nil {
			return err
		}
		at := part.from + part.rows
		row := b.numbers[at*width:][:width]
		for k, j := range b.matrix {
			s := ""
			if j < len(cells) {
				s = cells[j]
			}
			var ok bool
			if row[k], ok = cell.Plain(s); ok {
				continue
			}
			if row[k], ok = cell.Number(s); ok {
				part.anyComma = part.anyComma || strings.Contains(s, ",")
			} else if row[k] = math.NaN(); !cell.Missing(s) {
				return dataset.Malformed("line %d, %s: %q is not a number; correct it", line, &b.table.columns[j], cell.Excerpt(s))
			}
		}
		for _, c := range b.labels {
			if c.cells[at] = ""; c.index < len(cells) {
				c.cells[at] = cells[c.index]
				part.anyComma = part.anyComma || c.content == numbers && strings.Contains(c.cells[at], ",")
			}
		}
		b.lines[at] = line
		part.rows++
		return nil
	})
}

// isNote reports whether a row is a sum, or a remark that fills only its first cell.
func (t *Table) isNote(cells []string) bool {
	first := cells[0]
	if len(first) < 3 || first[0] < 'A' && first[0] != '*' && first[0] != '(' {
		return false
	}
	if isSum(first) {
		return !slices.ContainsFunc(cells, cell.IsTime) // a row with a date is of a station of that name
	}
	if t.sheet.Separator == ' ' {
		return len(cells) > 2 && len(cells) != len(t.columns) && !slices.ContainsFunc(cells, isReading)
	}
	return isBlank(cells[1:]) && strings.Contains(first, " ") && !cell.Missing(first) && !isReading(first) && !namesLimit(first)
}

func isSum(label string) bool {
	label = strings.TrimSuffix(label, ":")
	for _, sum := range [...]string{"total", "totals", "grand total", "sum", "mean", "average"} {
		if len(label) == len(sum) && strings.EqualFold(label, sum) {
			return true
		}
	}
	return false
}

func (t *Table) checkWidth(line int, cells []string, needed int) error {
	width := len(t.columns)
	switch {
	case len(cells) < needed && t.sheet.Separator != 0:
		return dataset.Malformed("line %d has %d cells, where the table has %d columns; complete the row (write NaN for a missing reading), or copy the file again if it was cut short",
			line, len(cells), width)
	case len(cells) <= width || isBlank(cells[width:]) || strings.HasPrefix(cells[width], "#") || t.sheet.Separator == 0 && t.hasHeader:
		return nil
	case t.sheet.Separator == ',':
		return dataset.Malformed("line %d has %d cells, where the table has %d columns; use decimal points, and put quotes around text that holds a comma", line, len(cells), width)
	}
	return dataset.Malformed("line %d has %d cells, where the table has %d columns; put quotes around text that holds the separator", line, len(cells), width)
}
