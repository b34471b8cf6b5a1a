package cell

import (
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Fold returns what the spellings of one name have in common. Case, spacing, a closing full stop and the
// Unicode form of accents do not count.
func Fold(name string) string {
	return strings.TrimSuffix(strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(name))), " "), ".")
}

// Excerpt shortens a cell for a message.
func Excerpt(s string) string {
	if len(s) <= 48 {
		return s
	}
	return strings.ToValidUTF8(s[:45], "") + "…"
}
