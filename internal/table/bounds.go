package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/retrodict/retrodict/internal/cell"
)

// side says whether a reading is a bound.
type side int8

const (
	measured side = iota
	below
	above
)

// boundMarks may stand before a reading.
const boundMarks = "<≤>≥= "

// cutBound returns the side that a cell's first mark names, and what follows the marks.
func cutBound(s string) (side, string) {
	rest := strings.TrimLeft(s, boundMarks)
	switch marks := s[:len(s)-len(rest)]; {
	case marks == "" || cell.Missing(s):
		return measured, s
	case strings.ContainsAny(marks, "<≤"):
		return below, rest
	case strings.ContainsAny(marks, ">≥"):
		return above, rest
	}
	return measured, rest
}

func namesLimit(s string) bool {
	s = strings.ToLower(strings.ReplaceAll(s, ".", ""))
	return exactRole(s) == limit || s == "nd" || s == "bdl" || s == "loq" || s == "not detected"
}

// isMark reports whether a cell holds only a sign such as < or =.
func isMark(s string) bool { return strings.Trim(s, boundMarks) == "" }

// sideIn returns the side that a cell beside a reading names.
func (c *column) sideIn(i int) side {
	s := c.cells[i]
	if s == "" {
		return measured
	}
	marked, rest := cutBound(s)
	if c.role != flag { // a remark such as "<5 m from the road" bounds nothing
		if rest == "" || namesLimit(rest) {
			return marked
		}
		return measured
	}
	if marked != measured {
		return marked
	}
	s = strings.ToLower(s)
	header := strings.ToLower(c.header)
	ticked := !strings.Contains(header, "flag") && !strings.Contains(header, "qualifier") && slices.Contains([]string{"1", "true", "yes", "y", "x"}, s)
	switch {
	case s == "gt" || s == "above" || s == "saturated" || ticked && (strings.Contains(header, "above") || strings.Contains(header, "saturated") || header == ">"):
		return above
	case s == "lt" || s == "below" || namesLimit(s) || ticked:
		return below
	}
	return measured
}

// markedSides returns the side that the other columns give to each reading, or nil if they give none.
func (b *body) markedSides() ([]side, error) {
	readings := b.one(value)
	var marking []*column
	for _, c := range slices.Concat(b.plan.labels[flag], b.plan.labels[remark]) {
		used := false
		for i := 0; i < len(c.cells) && !used; i++ {
			used = c.sideIn(i) != measured
		}
		// Where several columns hold readings, each has its own marks before it.
		if b.chosen && c.index == readings.index-1 && (used || c.role == flag || isBlank(c.cells)) {
			marking = []*column{c}
			break
		}
		if used {
			marking = append(marking, c)
		}
	}
	if len(marking) == 0 {
		return nil, nil
	}
	sides := make([]side, len(readings.cells))
	for _, c := range marking {
		if next := c.index + 1; b.chosen && next != readings.index && next < len(b.table.columns) && b.table.columns[next].content == numbers &&
			(b.table.columns[next].role == unknown || b.table.columns[next].role == value) {
			return nil, fmt.Errorf("the marks in %s could belong to %s or to %s; write them before the numbers, as <0.3", c, readings, &b.table.columns[next])
		}
		for i := range sides {
			sides[i] = cmp.Or(sides[i], c.sideIn(i))
		}
	}
	return sides, nil
}
