package report

import (
	"strings"
	"unicode"

	"github.com/retrodict/retrodict/internal/english"
)

// Style says how text for a terminal may look. The zero value is plain text, 80 columns wide.
type Style struct {
	Colour bool
	Width  int
}

// Strong marks the main figures and headings.
func (s Style) Strong(text string) string { return s.paint("1", text) }

// Faint marks labels.
func (s Style) Faint(text string) string { return s.paint("2", text) }

// Caution marks warnings.
func (s Style) Caution(text string) string { return s.paint("33", text) }

func (s Style) paint(code, text string) string {
	if !s.Colour || text == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// Printable replaces the control characters of text from users' files, which a terminal would obey. Lines and tabs stay.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Figure rounds v to three significant digits for people to read: 0.0123, 255, 15300, 1.53e19.
// An undefined value is a dash.
func Figure(v float64) string { return english.Figure(v) }
