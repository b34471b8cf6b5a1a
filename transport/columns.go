package transport

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
	"github.com/retrodict/retrodict/internal/match"
)

// column is one release of one species.
type column struct {
	dataset.Release
	species int
	// run and release say where a forward run has its fields.
	run     *forwardRun
	release int

	// site, height and step are its places on the axes, index is its column in the matrix, and share its part in that column.
	site, height, step, index int
	share                     float64
}

// arrange finds the axes of some releases, slowest first, and gives each release its column. Sites and heights are axes only where they
// differ among releases that go on at once: a source that moves, or whose plume rises and falls, is one series in time.
func arrange(columns []column, species []string, n *notes) (axes []dataset.Dimension, err error) {
	steps := placeInTime(columns)
	sites := placeSites(columns)
	if !concurrent(columns, func(a, b *column) bool { return a.site != b.site }) {
		if sites.Size > 1 {
			n.add("several_places", "the releases come from %d places, one after another, and form one series in time", sites.Size)
		}
		sites = sites.Select([]int{0})
		for k := range columns {
			columns[k].site = 0
		}
	}
	heights := placeHeights(columns)
	sites = separateSharedStarts(columns, sites)

	if len(species) > 1 || species[0] != "" {
		axes = append(axes, dataset.Dimension{Name: dataset.Species, Size: len(species), Labels: species})
	}
	for _, axis := range []dataset.Dimension{sites, heights} {
		if axis.Size > 1 {
			axes = append(axes, axis)
		}
	}
	if steps.Times != nil {
		axes = append(axes, steps)
	} else if sites.Size*heights.Size == 1 {
		axes = append(axes, sites)
	}
	width := len(species) * sites.Size * heights.Size * steps.Size
	if width > dataset.MaxSparseSide {
		return nil, dataset.TooLarge("%d sites, %d heights and %d steps make over %d columns, which is the limit; let the releases share their heights and periods",
			sites.Size, heights.Size, steps.Size, dataset.MaxSparseSide)
	}
	first, amounts := map[int]*column{}, map[int]float64{}
	for k := range columns {
		c := &columns[k]
		c.index = ((c.species*sites.Size+c.site)*heights.Size+c.height)*steps.Size + c.step
		if other := first[c.index]; other != nil && other.run != c.run {
			return nil, fmt.Errorf("%s and %s both release %s from %s; give one run for each period, and make a matrix of its own for each other weather",
				other.run.path, c.run.path, c.Species, cell.Stamp(c.Start))
		}
		first[c.index] = c
		amounts[c.index] += cmp.Or(c.Amount, 1)
	}
	// Points of one run that differ in nothing that it records, such as the size of their particles, are one release.
	for k := range columns {
		columns[k].share = cmp.Or(columns[k].Amount, 1) / amounts[columns[k].index]
	}
	if len(first) < width {
		n.add("absent_releases", "%d of %d columns are 0, since the runs lack some periods for some species, sites or heights; nothing can be learned about those", width-len(first), width)
	}
	return axes, nil
}

// placeInTime returns the axis of time. A release whose end is not recorded lasts until the next one begins.
func placeInTime(columns []column) dataset.Dimension {
	axis := dataset.Dimension{Name: dataset.Time, Size: 1}
	if columns[0].Start.IsZero() {
		return axis
	}
	for _, c := range columns {
		axis.Times = append(axis.Times, c.Start)
	}
	slices.SortFunc(axis.Times, time.Time.Compare)
	axis.Times = slices.CompactFunc(axis.Times, time.Time.Equal)
	axis.Size = len(axis.Times)
	last := axis.Size - 1
	for k := range columns {
		c := &columns[k]
		c.step, _ = slices.BinarySearchFunc(axis.Times, c.Start, time.Time.Compare)
		if c.End.IsZero() && c.step < last {
			c.End = axis.Times[c.step+1]
		} else if c.End.IsZero() {
			c.End = c.Start.Add(c.Start.Sub(axis.Times[max(0, last-1)]))
		}
		if c.step == last {
			axis.Step = max(axis.Step, c.Length())
		}
	}
	return axis
}

// concurrent reports whether two releases of one species go on at once, and differ as the test says.
func concurrent(columns []column, differ func(a, b *column) bool) bool {
	byStart := make([]*column, len(columns))
	for k := range columns {
		byStart[k] = &columns[k]
	}
	slices.SortStableFunc(byStart, func(a, b *column) int { return cmp.Or(a.species-b.species, a.step-b.step) })
	for k, a := range byStart {
		for _, b := range byStart[k+1:] {
			if b.species != a.species || b.step != a.step && !b.Start.Before(a.End) {
				break
			}
			if differ(a, b) {
				return true
			}
		}
	}
	return false
}

// numberer numbers pairs of coordinates in order of appearance. NaN equals itself.
type numberer map[[2]uint64]int

func (n numberer) of(a, b float64) (number int, isNew bool) {
	bits := func(v float64) uint64 {
		if math.IsNaN(v) {
			v = math.NaN()
		}
		return math.Float64bits(v + 0)
	}
	key := [2]uint64{bits(a), bits(b)}
	number, known := n[key]
	if !known {
		number = len(n)
		n[key] = number
	}
	return number, !known
}

// placeSites returns the axis of sites. Each is named as its releases are, if that tells it from the others, or else by its position.
func placeSites(columns []column) dataset.Dimension {
	axis, numbers := dataset.Dimension{Name: dataset.Site}, numberer{}
	for k := range columns {
		c := &columns[k]
		var isNew bool
		if c.site, isNew = numbers.of(math.Round(math.Remainder(c.Lon, 360)*1e4), math.Round(c.Lat*1e4)); isNew {
			axis.Labels, axis.Lon, axis.Lat = append(axis.Labels, c.Name), append(axis.Lon, c.Lon), append(axis.Lat, c.Lat)
		} else if axis.Labels[c.site] != c.Name {
			axis.Labels[c.site] = ""
		}
	}
	axis.Size = len(axis.Labels)
	uses := map[string]int{"": 1}
	for _, label := range axis.Labels {
		uses[label]++
	}
	for k, position := range match.StationsByPosition(dataset.Details{Lon: axis.Lon, Lat: axis.Lat}) {
		if uses[axis.Labels[k]] > 1 {
			axis.Labels[k] = cmp.Or(position, fmt.Sprint("site ", k+1))
		}
		if position == "" {
			axis.Lon, axis.Lat = nil, nil
		}
	}
	return axis
}

// placeHeights returns the axis of heights, rising.
func placeHeights(columns []column) dataset.Dimension {
	axis, numbers := dataset.Dimension{Name: dataset.Height, Unit: "m"}, numberer{}
	for k := range columns {
		c := &columns[k]
		var isNew bool
		if c.height, isNew = numbers.of(c.Bottom, c.Top); isNew {
			axis.Bounds, axis.Values = append(axis.Bounds, [2]float64{c.Bottom, c.Top}), append(axis.Values, (c.Bottom+c.Top)/2)
		}
	}
	order, position := everyRow(len(numbers)), make([]int, len(numbers))
	if slices.ContainsFunc(axis.Values, math.IsNaN) || !concurrent(columns, func(a, b *column) bool { return a.site == b.site && a.height != b.height }) {
		order = order[:1]
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(axis.Values[a], axis.Values[b]) })
	for k, number := range order {
		position[number] = k
	}
	for k := range columns {
		columns[k].height = position[columns[k].height]
	}
	if !slices.ContainsFunc(axis.Bounds, func(b [2]float64) bool { return b[0] != b[1] }) {
		axis.Bounds = nil
	}
	return axis.Select(order)
}

// separateSharedStarts gives a site a further entry for releases that start with another, at the same height, and last longer.
func separateSharedStarts(columns []column, sites dataset.Dimension) dataset.Dimension {
	ends := map[[4]int][]time.Time{}
	key := func(c column) [4]int { return [4]int{c.species, c.site, c.height, c.step} }
	for _, c := range columns {
		if k, found := slices.BinarySearchFunc(ends[key(c)], c.End, time.Time.Compare); !found {
			ends[key(c)] = slices.Insert(ends[key(c)], k, c.End)
		}
	}
	order, labels, added := everyRow(sites.Size), slices.Clone(sites.Labels), map[[2]int]int{}
	for k, c := range columns {
		rank := slices.IndexFunc(ends[key(c)], c.End.Equal)
		if rank == 0 {
			continue
		}
		if added[[2]int{c.site, rank}] == 0 {
			added[[2]int{c.site, rank}] = len(order)
			order, labels = append(order, c.site), append(labels, fmt.Sprintf("%s (%d)", labels[c.site], rank+1))
		}
		columns[k].site = added[[2]int{c.site, rank}]
	}
	sites = sites.Select(order)
	sites.Labels = labels
	return sites
}

// everyRow returns the numbers from 0 to count − 1.
func everyRow(count int) []int {
	numbers := make([]int, count)
	for k := range numbers {
		numbers[k] = k
	}
	return numbers
}
