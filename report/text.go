package report

import (
	"strings"
	"unicode/utf8"

	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/report/internal/page"
)

// Style says how text for a terminal may look. The zero value is plain text, 80 columns wide.
type Style struct {
	Colour bool
	Width  int
}

// strong marks the main figures and headings.
func (s Style) strong(text string) string { return s.paint("1", text) }

// faint marks labels.
func (s Style) faint(text string) string { return s.paint("2", text) }

// Caution marks warnings.
func (s Style) Caution(text string) string { return s.paint("33", text) }

func (s Style) paint(code, text string) string {
	if !s.Colour || text == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// tableText returns a table in aligned columns.
func tableText(t page.Table, style Style) string {
	figures := t.FigureColumns()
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
		if i == 0 && t.Header != nil {
			line = style.faint(line)
		}
		text.WriteString(line + "\n")
	}
	return text.String()
}
