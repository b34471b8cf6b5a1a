package release

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/cell"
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
			return fmt.Errorf("the column %q is out of place; sort the columns by species and then by time, with the same times for each species, and name the species", headers[j])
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

// profile returns one value for each unknown, in the order of the matrix's columns.
func (c *Case) profile(part Part) ([]float64, error) {
	if part.Array == nil {
		return nil, nil
	}
	values, err := part.Values()
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }); i >= 0 {
		return nil, fmt.Errorf("value %d is missing or infinite; give a number for every step", i+1)
	}
	layout := c.Layout()
	n := layout.Species * layout.Steps
	isGrid := dataset.Rank(part.Shape) == 2 && len(part.Shape) == 2
	labels := part.Rows
	if labels == nil || len(labels.Line) != part.Shape[0] {
		labels = &dataset.Measurements{}
	}
	byTime := c.Times != nil && labels.Start != nil && !labels.Undated
	bySpecies := len(c.Species) > 1 && labels.Species != nil
	stepsDown := isGrid && part.Shape[1] == layout.Species && (sameNames(part.Columns, c.Species) || labels.Start != nil || layout.Steps != layout.Species)
	switch {
	case len(values) != n && !byTime, dataset.Rank(part.Shape) > 1 && !isGrid:
		return nil, fmt.Errorf("it has %d values, but the matrix has %d columns; give one value for each", len(values), n)
	case isGrid && !stepsDown && (part.Shape[0] != layout.Species || layout.Steps == layout.Species && !bySpecies):
		return nil, fmt.Errorf("it is unclear how a table of %s gives %d steps of %d species; give one column of %d values in the matrix's order, or head a column with each species",
			dataset.ShapeString(part.Shape), layout.Steps, layout.Species, n)
	case !isGrid && !bySpecies && (!byTime || layout.Species > 1 && len(values) == n):
		return values, nil
	}

	profile, next := slices.Repeat([]float64{math.NaN()}, n), make([]int, layout.Species)
	for i, v := range values {
		row, species := i, 0
		switch {
		case stepsDown:
			if row, species = i/layout.Species, i%layout.Species; sameNames(part.Columns, c.Species) {
				species = slices.Index(c.Species, part.Columns[species])
			}
		case isGrid:
			row = i / part.Shape[1]
			species = row
		}
		if bySpecies && !stepsDown {
			if species = slices.Index(c.Species, labels.Species[row]); species < 0 {
				return nil, fmt.Errorf("%s: the species %q is not one of %s", placeOf(labels, row), labels.Species[row], strings.Join(c.Species, ", "))
			}
		}
		step, found := next[species], next[species] < layout.Steps
		next[species]++
		if byTime {
			step, found = slices.BinarySearchFunc(c.Times, labels.Start[row], time.Time.Compare)
		}
		if !found || !math.IsNaN(profile[layout.Index(species, step)]) {
			return nil, fmt.Errorf("%s is not a step of the matrix, or repeats one; give one value for each of its %d columns", labelOf(labels, row), n)
		}
		profile[layout.Index(species, step)] = v
	}
	if j := slices.IndexFunc(profile, math.IsNaN); j >= 0 {
		return nil, fmt.Errorf("it has no value for column %d of the matrix; give one for each of its %d columns", j+1, n)
	}
	return profile, nil
}
