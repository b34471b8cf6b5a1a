package eurdep

import (
	"iter"
	"strings"
)

// statements yields what lies between each backslash and its semicolon, with the line on which it begins.
func statements(content string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for line := 1; ; {
			skipped, rest, _ := strings.Cut(content, `\`)
			text, rest, found := cutUnquoted(rest, ';')
			if line += strings.Count(skipped, "\n"); !found || !yield(line, strings.TrimSpace(text)) {
				return
			}
			content, line = rest, line+strings.Count(text, "\n")
		}
	}
}

// cutUnquoted is [strings.Cut] at a mark outside quotes. A quote ends with its line.
func cutUnquoted(s string, mark byte) (before, after string, found bool) {
	quoted := false
	for i := range len(s) {
		if s[i] == mark && !quoted {
			return s[:i], s[i+1:], true
		}
		quoted = quoted != (s[i] == '"') && s[i] != '\n'
	}
	return s, "", false
}

func splitValues(text string) (values []string) {
	for more := true; more; {
		var value string
		value, text, more = cutUnquoted(text, ',')
		values = append(values, strings.Trim(strings.TrimSpace(value), `"`))
	}
	return values
}
