package english

import (
	"strings"
	"unicode"
)

// Printable replaces the control characters of text from users' files, which a terminal would obey. Lines and tabs stay.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
