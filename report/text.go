package report

import (
	"github.com/retrodict/retrodict/internal/page"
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
func tableText(t page.Table, style Style) string { return t.Text(style.faint) }
