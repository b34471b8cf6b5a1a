package table

import (
	"slices"
	"strconv"
	"strings"

	"github.com/retrodict/retrodict/internal/cell"
)

// splitHeader drops the titles, and returns the header, if there is one, and the rows after it.
func (t *Table) splitHeader(rows []row) (header []string, data []row) {
	numeric := slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.comment || r.numbers == 0 })
	if len(numeric) == 0 { // a schedule may hold nothing but names and dates
		at := slices.IndexFunc(rows, func(r row) bool { return r.names > 1 && 2*r.names > r.filled })
		if at < 0 || !slices.ContainsFunc(rows[at+1:], func(r row) bool { return slices.ContainsFunc(r.cells, cell.IsTime) }) {
			return nil, nil
		}
		return rows[at].cells, afterHeader(rows[at].cells, rows[at+1:])
	}
	numeric = numeric[len(numeric)/2:]
	slices.SortStableFunc(numeric, func(a, b row) int { return a.filled - b.filled })
	typical := numeric[len(numeric)/2]
	fits := func(r row) bool { return len(r.cells) == len(typical.cells) || len(r.cells) == len(typical.cells)-1 }

	best := -1
	for i, r := range rows {
		if r.line >= typical.line {
			break
		}
		if r.names == 0 || 2*r.filled <= typical.filled || t.isSentence(r, typical) {
			continue
		}
		if best < 0 || r.names > rows[best].names || r.names == rows[best].names && i == best+1 && r.numbers == 0 {
			best = i
		}
	}
	if best >= 0 {
		return rows[best].cells, afterHeader(rows[best].cells, rows[best+1:])
	}

	first := slices.IndexFunc(rows, func(r row) bool {
		return !r.comment && r.numbers > 0 && (r.numbers == r.filled || len(r.cells) == len(typical.cells) && 2*r.numbers > typical.numbers)
	})
	if first+1 < len(rows) {
		if header := t.numericHeader(rows[first], rows[first+1]); header != nil {
			return header, afterHeader(header, rows[first+1:])
		}
	}
	for i := first - 1; i >= max(0, first-2); i-- {
		r := rows[i]
		if r.numbers > 0 || r.names > 0 || 2*r.filled < typical.filled || i > 0 && isUnits(r) {
			continue
		}
		if fits(r) || t.sheet.Separator != ' ' && !r.comment {
			return r.cells, rows[first:]
		}
	}
	return nil, rows[first:]
}

// isSentence reports whether a row is a title that fell apart into words, some of which happen to name columns.
func (t *Table) isSentence(r, typical row) bool {
	if !r.comment && t.sheet.Separator != ' ' || 2*r.names > r.filled {
		return false
	}
	last := r.cells[len(r.cells)-1]
	return len(r.cells) != len(typical.cells) || r.comment && r.names == 1 && last != "value" && last != "y"
}

// afterHeader drops comments, rules and a row of units from below the header, to which it adds the units.
func afterHeader(header []string, rows []row) []row {
	for len(rows) > 0 {
		r := rows[0]
		if isUnits(r) {
			for j, unit := range r.cells[:min(len(header), len(r.cells))] {
				if unit = strings.Trim(unit, "()[]"); unit != "" && header[j] != "" {
					header[j] += " (" + unit + ")"
				}
			}
		} else if !r.comment && !isRule(r, header) {
			break
		}
		rows = rows[1:]
	}
	return rows
}

// isRule reports whether a row is only dashes. Single ones may be missing readings, unless the row lacks its labels too.
func isRule(r row, header []string) bool {
	joined := strings.Join(r.cells, "")
	return strings.Trim(joined, "-=:+") == "" && (len(joined) > 2*r.filled || slices.ContainsFunc(header, func(name string) bool {
		role, _ := roleOf(name)
		return role == station || role == start || role == moment
	}))
}

func isUnits(r row) bool {
	return r.numbers == 0 && !r.comment && !slices.ContainsFunc(r.cells, cell.IsTime) && slices.ContainsFunc(r.cells, func(s string) bool {
		return !cell.Missing(s) && (strings.ContainsAny(s[:1], "([°") || strings.Contains(s, "/") && !strings.HasPrefix(s, "#") ||
			strings.Contains(s, "Bq") || strings.Contains(s, "Sv") || strings.HasPrefix(s, "deg") || s == "UTC" || s == "kg")
	})
}

// numericHeader recognises the headers that are themselves numbers: pandas' 0, 1, 2, …, and release times as
// a spreadsheet's day numbers, which is how HYSPLIT's c2array heads all columns but the last.
func (t *Table) numericHeader(first, second row) []string {
	counts := func(cells []string) bool {
		for j, s := range cells {
			if s != strconv.Itoa(j) {
				return false
			}
		}
		return true
	}
	if cells := first.cells; cells[0] == "" && len(cells) > 1 && counts(cells[1:]) && second.cells[0] != "" ||
		len(cells) >= 3 && counts(cells) && strings.ContainsAny(strings.Join(second.cells, ""), ".,") && t.sheet.Separator != ' ' {
		return cells
	}
	days := func(cells []string) int {
		previous := 0.0
		for j, s := range cells {
			day, _ := cell.Number(s)
			if !isDayNumber(day) || day < previous || j > 0 && day > previous+31 {
				return j
			}
			previous = day
		}
		return len(cells)
	}
	margin := min(len(second.cells), slices.IndexFunc(first.cells, func(s string) bool { return s != "" }))
	if count := days(first.cells[margin:]); count >= 2 && count >= second.filled-1 && days(second.cells[margin:]) < 2 {
		header := slices.Clone(first.cells[:margin+count])
		if len(second.cells) > len(header) && second.cells[len(header)] != "" {
			header = append(header, "value")
		}
		if len(slices.Compact(slices.Clone(header[margin:margin+count]))) < count {
			// Runs that start together, from several places or heights, are no steps in time.
			for j := range count {
				header[margin+j] = "run " + strconv.Itoa(j+1)
			}
			header[len(header)-1] = "value"
		}
		return header
	}
	return nil
}

// isDayNumber reports whether a number could be a spreadsheet's date between 1954 and 2119.
func isDayNumber(v float64) bool { return v > 20_000 && v < 80_000 }
