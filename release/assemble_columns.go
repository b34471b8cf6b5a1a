package release

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
)

// stepLabel is a header such as "Cs-137 2020-04-01T03:00Z", or "Cs-137 2020-04-01T03:00Z/2020-04-01T06:00Z".
type stepLabel struct{ species, start, end string }

func splitStep(header string) (label stepLabel, ok bool) {
	const shortest, longest = len("20200401"), 200
	if len(header) > longest {
		return label, false
	}
	for at := 0; at+shortest <= len(header); at++ {
		if at > 0 && !strings.Contains(" _@\n", header[at-1:at]) {
			continue
		}
		label = stepLabel{species: strings.Trim(header[:at], " _@:,\r\n"), start: header[at:]}
		if strings.Count(label.start, "/") == 1 {
			label.start, label.end, _ = strings.Cut(label.start, "/")
		}
		if cell.IsTime(label.start) && (label.end == "" || cell.IsTime(label.end)) {
			return label, true
		}
	}
	if at := strings.LastIndexByte(header, ' '); at >= shortest && cell.IsTime(header[:at]) {
		return stepLabel{species: header[at+1:], start: header[:at]}, true
	}
	return label, false
}

// labelColumns takes the species and the times from the matrix's headers, if they give any.
func (c *Case) labelColumns(headers []string) error {
	var species, starts, others []string
	var last stepLabel
	for _, header := range headers {
		label, ok := splitStep(header)
		if !ok {
			others = append(others, header)
			continue
		}
		species, starts, last = append(species, label.species), append(starts, label.start), label
	}
	if len(starts) == 0 {
		if sameNames(headers, c.Species) {
			c.Species = headers
		}
		return nil
	}
	if len(others) > 0 {
		return fmt.Errorf("the column %q has no time, as the others do; head it like \"Cs-137 2020-04-01T03:00Z\", or remove it", cell.Excerpt(others[0]))
	}
	times, at, err := cell.ParseTimes(append(starts, last.end))
	if err != nil {
		return fmt.Errorf("the header %q: %w", headers[min(at, len(headers)-1)], err)
	}
	times, end := times[:len(starts)], times[len(starts)]
	if err := c.takeSpecies(species); err != nil {
		return err
	}
	count := max(1, len(c.Species))
	steps := len(times) / count
	if steps*count != len(times) {
		return fmt.Errorf("%d columns cannot give %d species the same steps; give each species a column for every step", len(times), count)
	}
	c.Interleaved = count > 1 && steps > 1 && times[0].Equal(times[1])
	c.Times = make([]time.Time, steps)
	for j, t := range times {
		k, step := j/steps, j%steps
		if c.Interleaved {
			k, step = j%count, j/count
		}
		if k == 0 {
			c.Times[step] = t
		}
		if !t.Equal(c.Times[step]) || step > 0 && !t.After(c.Times[step-1]) || species[j] != "" && species[j] != c.Species[k] {
			return fmt.Errorf("the column %q repeats a step, or is one that another species lacks; give each species the same times, once each, and name the species", headers[j])
		}
	}
	if end.After(c.Times[steps-1]) {
		c.Step = end.Sub(c.Times[steps-1])
	} else if steps > 1 {
		c.Step = c.Times[steps-1].Sub(c.Times[steps-2])
	}
	return nil
}

func sameNames(a, b []string) bool {
	return len(a) == len(b) && len(a) > 0 && slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

// takeSpecies adopts the species of the columns, in their order.
func (c *Case) takeSpecies(ofColumns []string) error {
	var found []string
	seen := map[string]bool{}
	for _, name := range ofColumns {
		if !seen[name] {
			seen[name], found = true, append(found, name)
		}
	}
	switch {
	case len(found) == 1 && found[0] == "":
	case seen[""]:
		return errors.New(`only some columns name a species; head all like "Cs-137 2020-04-01T03:00Z"`)
	case len(c.Species) > 0 && !sameNames(found, c.Species):
		return fmt.Errorf("the columns are labelled with the species %s, not %s; leave the species out, or correct them",
			strings.Join(found, ", "), strings.Join(c.Species, ", "))
	default:
		c.Species = found
	}
	return nil
}

// columnOrder returns the order that sorts labelled columns by species and then by time. It returns nil if they
// need none, because each species' times rise and the species come in blocks or in turn, or if they have no labels.
func columnOrder(headers []string) []int {
	species, starts, rank := make([]int, len(headers)), make([]string, len(headers)), map[string]int{}
	for j, header := range headers {
		label, ok := splitStep(header)
		if !ok {
			return nil
		}
		if _, seen := rank[label.species]; !seen {
			rank[label.species] = len(rank)
		}
		species[j], starts[j] = rank[label.species], label.start
	}
	times, _, err := cell.ParseTimes(starts)
	if err != nil {
		return nil
	}
	order := make([]int, len(headers))
	for j := range order {
		order[j] = j
	}
	bySpecies := func(a, b int) int { return cmp.Or(cmp.Compare(species[a], species[b]), times[a].Compare(times[b])) }
	byTime := func(a, b int) int { return cmp.Or(times[a].Compare(times[b]), cmp.Compare(species[a], species[b])) }
	if slices.IsSortedFunc(order, bySpecies) || slices.IsSortedFunc(order, byTime) {
		return nil
	}
	slices.SortFunc(order, bySpecies)
	if len(slices.CompactFunc(slices.Clone(order), func(a, b int) bool { return bySpecies(a, b) == 0 })) < len(order) {
		return nil // times repeat, so the headers do not tell the species apart
	}
	return order
}

// inOrder returns a copy of a matrix with its columns in the given order, if there is one and it fits.
func inOrder(matrix Part, order []int) Part {
	if order == nil || matrix.Array == nil || len(matrix.Shape) != 2 || matrix.Shape[1] != len(order) {
		return matrix
	}
	values, err := matrix.Values()
	if err != nil {
		return matrix
	}
	sorted := &dataset.Array{Shape: matrix.Shape, Data: make([]float64, 0, len(values)), Rows: matrix.Rows}
	for row := range slices.Chunk(values, len(order)) {
		for _, j := range order {
			sorted.Data = append(sorted.Data, row[j])
		}
	}
	for _, j := range order[:len(matrix.Columns)] {
		sorted.Columns = append(sorted.Columns, matrix.Columns[j])
	}
	return Part{sorted, matrix.Name}
}
