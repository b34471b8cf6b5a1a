package page

import (
	"strings"
	"unicode/utf8"
)

// Table is rows of text under a header, for a page or a terminal. Columns that hold only figures are set to the right.
type Table struct {
	// Header may be nil.
	Header []string
	Rows   [][]string
	// Title and Caption show on a page only.
	Title, Caption string
}

// FigureColumns says for each column whether all its cells begin as a number does. The first column never counts.
func (t Table) FigureColumns() []bool {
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
	figures := t.FigureColumns()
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
