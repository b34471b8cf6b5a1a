package text

import (
	"slices"
	"strings"

	"github.com/retrodict/retrodict/internal/cell"
)

// separatorOf returns the byte between cells, or ' ' for any run of spaces and tabs.
func separatorOf(content string) byte {
	lines := sample(content)
	// Titles and the header come first, so the later lines are the ones to go by.
	rows := lines[len(lines)/2:]
	inMost := func(separator string) bool {
		count := 0
		for _, line := range rows {
			if strings.Contains(line, separator) {
				count++
			}
		}
		return 2*count > len(rows) || count > 0 && len(rows) == 2
	}
	switch {
	case inMost(";"):
		if !inMost("\t") && !inMost(",") || headerHas(lines, ";") || strings.Count(rows[0], ";") >= strings.Count(rows[0], ",")-1 && !headerHas(lines, "\t") && !headerHas(lines, ",") {
			return ';'
		}
	case inMost("|") && !inMost(",") && !inMost("\t") || inMost("|") && headerHas(lines, "|"):
		return '|'
	}
	switch {
	case inMost("\t") && !inMost(",\t") && !(headerHas(lines, ",") && !headerHas(lines, "\t")):
		if spacedNumbers(rows) && slices.ContainsFunc(rows, hasSpaceInsideCell) && !headerHas(lines, "\t") {
			return ' '
		}
		return '\t'
	case slices.ContainsFunc(rows, func(line string) bool { return strings.Contains(line, ",") }) && !decimalCommas(lines, rows):
		if inMost(",") {
			return ','
		}
	}
	if slices.ContainsFunc(rows, func(line string) bool { return len(splitAtSpaces(nil, line)) > 1 && hasDigit(line) }) {
		return ' '
	}
	return '\t' // one column, whose header may hold spaces
}

// sample returns the first lines that are neither empty nor comments, without what they hold in quotes.
func sample(content string) []string {
	const most, longest = 64, 4096
	var lines []string
	quoted := false
	for line := range strings.Lines(content) {
		if line[0] == '#' || line[0] == '%' {
			continue
		}
		if len(line) > longest {
			line, quoted = line[:strings.LastIndexAny(line[:longest], "0123456789")+1], false
		}
		if quoted || strings.Contains(line, `"`) {
			var outside strings.Builder
			for i, part := range strings.Split(line, `"`) {
				if i > 0 {
					quoted = !quoted && outside.Len() < longest
				}
				if quoted {
					part = "q"
				}
				outside.WriteString(part)
			}
			line, quoted = outside.String(), false
		}
		if line = strings.Trim(line, " \r\n"); strings.TrimSpace(line) != "" {
			if lines = append(lines, line); len(lines) == most {
				break
			}
		}
	}
	return lines
}

func hasDigit(s string) bool { return strings.ContainsAny(s, "0123456789") }

// header returns the last of the leading lines that begin with a letter and do not end in a number, or "".
func header(lines []string) string {
	found := ""
	for _, line := range lines[:(len(lines)+1)/2] {
		words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t,;|", r) })
		if !slices.ContainsFunc(words, isNumber) && len(words) > 0 {
			found = line
		} else if found != "" {
			break
		}
	}
	return found
}

func headerHas(lines []string, separator string) bool {
	return strings.Contains(header(lines), separator)
}

func isNumber(s string) bool {
	_, ok := cell.Number(strings.TrimLeft(s, "<> "))
	return ok
}

// spacedNumbers reports whether the lines hold nothing but numbers between spaces.
func spacedNumbers(lines []string) bool {
	for _, line := range lines {
		for _, s := range splitAtSpaces(nil, line) {
			if !isNumber(s) && !cell.Missing(s) {
				return false
			}
		}
	}
	return true
}

func hasSpaceInsideCell(line string) bool {
	return slices.ContainsFunc(split(nil, line, '\t'), func(s string) bool { return strings.Contains(s, " ") })
}

// decimalCommas reports whether the commas lie inside numbers: "1,5 2,25", or "1,5" under a header with no comma.
func decimalCommas(lines, rows []string) bool {
	for _, line := range rows {
		for _, s := range splitAtSpaces(nil, line) {
			if commas := strings.Count(s, ","); commas > 1 || commas == 1 && (!isNumber(s) || strings.Contains(s, ".") || s[0] == ',' || s[len(s)-1] == ',') {
				return false
			}
		}
	}
	if title := header(lines); title != "" {
		return !strings.Contains(title, ",")
	}
	// Without a header, "1,5" could be two columns. It is one if some row has no comma, or digits such as ",05".
	return slices.ContainsFunc(lines, func(line string) bool {
		_, after, found := strings.Cut(line, ",")
		return !found || len(after) > 1 && after[0] == '0' || strings.Contains(line, " ")
	})
}
