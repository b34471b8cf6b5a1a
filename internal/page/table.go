package page

import (
	"strings"
	"unicode/utf8"

	"github.com/retrodict/retrodict/internal/english"
)

// Table is rows of text under a header, for a page or a terminal. Columns that hold only figures are set to the right.
type Table struct {
	// Header may be nil.
	Header []string
	Rows   [][]string
	// Title and Caption show on a page only.
	Title, Caption string
}

// figureColumns says for each column whether all its cells begin as a number does. The first column never counts.
func (t Table) figureColumns() []bool {
	columns := len(t.Header)
	for _, row := range t.Rows {
		columns = max(columns, len(row))
	}
	figures := make([]bool, columns)
	for j := 1; j < columns && t.Header != nil; j++ {
		figures[j] = true
	}
	for _, row := range t.Rows {
		for j, cell := range row {
			if first, _ := utf8.DecodeRuneInString(cell); cell != "" && !strings.ContainsRune("0123456789+-−–∞<>", first) {
				figures[j] = false
			}
		}
	}
	return figures
}

func (t Table) render(m *markup) {
	figures := t.figureColumns()
	line := func(tag string, cells []string) {
		m.put("<tr>")
		for j, cell := range cells {
			if figures[j] {
				m.put(`<%s class="number">%s`, tag, cell)
			} else {
				m.put(`<%s>%s`, tag, cell)
			}
		}
		m.put("\n")
	}
	m.put(`<figure class="table">`)
	m.element("h3", "", t.Title)
	if t.Header == nil {
		m.put(`<div><table class="facts">`)
	} else {
		m.put("<div><table><thead>")
		line("th", t.Header)
	}
	m.put("<tbody>")
	for _, row := range t.Rows {
		line("td", row)
	}
	m.put("</table></div>")
	m.element("figcaption", "", t.Caption)
	m.put("</figure>")
}

// KeepColumns returns the table with only the columns that are wanted.
func (t Table) KeepColumns(wanted ...bool) Table {
	keep := func(row []string) (kept []string) {
		for j, cell := range row {
			if wanted[j] {
				kept = append(kept, cell)
			}
		}
		return kept
	}
	kept := Table{Title: t.Title, Caption: t.Caption, Header: keep(t.Header)}
	for _, row := range t.Rows {
		kept.Rows = append(kept.Rows, keep(row))
	}
	return kept
}

// Text returns the table in aligned columns. The header passes through mark, unless that is nil.
func (t Table) Text(mark func(string) string) string {
	figures := t.figureColumns()
	rows := t.Rows
	if t.Header != nil {
		rows = append([][]string{t.Header}, rows...)
	}
	widths := make([]int, len(figures))
	for _, row := range rows {
		for j, cell := range row {
			widths[j] = max(widths[j], utf8.RuneCountInString(cell))
		}
	}
	var text strings.Builder
	for i, row := range rows {
		line := ""
		for j, cell := range row {
			padding := strings.Repeat(" ", widths[j]-utf8.RuneCountInString(cell))
			if figures[j] {
				line += padding + cell + "  "
			} else {
				line += cell + padding + "  "
			}
		}
		line = english.Printable(strings.TrimRight(line, " "))
		if i == 0 && t.Header != nil && mark != nil {
			line = mark(line)
		}
		text.WriteString(line + "\n")
	}
	return text.String()
}
