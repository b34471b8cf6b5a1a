package release

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
	"github.com/retrodict/retrodict/internal/english"
)

// onto returns the previous estimate for each of the case's unknowns, NaN for a step that it did not have.
// It fails for the result of another problem.
func (p *Previous) onto(c *Case) ([]float64, error) {
	another := func(format string, args ...any) error {
		return fmt.Errorf("%s is the result of another problem: %s", p.Name, fmt.Sprintf(format, args...))
	}
	was, now := p.Unknowns, c.Unknowns()
	if len(p.X) != was.Len() || len(p.Totals) != was.Species() || p.Used != nil && (len(p.Rows) != len(p.Used.Value) || p.Used.Check(len(p.Rows)) != nil) {
		return nil, fmt.Errorf("the parts of %s do not fit together", p.Name)
	}
	if p.Unit != "" && c.Unit != "" && cell.UnitKey(p.Unit) != cell.UnitKey(c.Unit) {
		return nil, another("its unit is %s, not %s", p.Unit, c.Unit)
	}
	if before := was.Axis(dataset.Species); before.Size != now.Species() || before.Labels != nil && c.Species != nil && !sameNames(before.Labels, c.Species) {
		spell := func(names []string) string { return cmp.Or(strings.Join(names, ", "), "one without a name") }
		return nil, another("its species are %s, not %s", spell(before.Labels), spell(c.Species))
	}
	source := make([]int, now.Len())
	for _, name := range dataset.AxisNames() {
		place, err := positionsIn(was.Axis(name), now.Axis(name))
		if name == dataset.Time && was.Axis(name).Times != nil && c.Times != nil {
			if place = commonSteps(was.Axis(name).Times, c.Times); place == nil {
				return nil, another("its steps, from %s, are not among these, from %s", cell.Stamp(was.Axis(name).Times[0]), cell.Stamp(c.Times[0]))
			}
		} else if err != nil && was.Size(name) == now.Size(name) {
			return nil, another("its %s has other positions", name)
		} else if err != nil {
			return nil, another("its unknowns are %s, not %s", spellAxes(was.Axes), spellAxes(now.Axes))
		}
		position, _ := now.Groups(name)
		for j, stride := 0, was.Stride(name); j < len(source); j++ {
			if at := place[position[j]]; at < 0 || source[j] < 0 {
				source[j] = -1
			} else {
				source[j] += at * stride
			}
		}
	}
	if p.Used != nil && !p.sharesReadings(c) {
		return nil, another("none of its readings is among these")
	}
	x := slices.Repeat([]float64{math.NaN()}, len(source))
	for j, from := range source {
		if from >= 0 {
			x[j] = p.X[from]
		}
	}
	return x, nil
}

// commonSteps returns the place of each step among earlier ones, or -1. The window may have grown or moved,
// but where the two overlap, their steps must be the same. It returns nil otherwise.
func commonSteps(before, now []time.Time) []int {
	place, previous := make([]int, len(now)), -1
	for i, t := range now {
		k, found := slices.BinarySearchFunc(before, t, time.Time.Compare)
		switch {
		case found && (k == previous+1 || i == 0):
			place[i], previous = k, k
		case found || k > 0 && k < len(before):
			return nil
		default:
			place[i] = -1
		}
	}
	if previous < 0 || previous < len(before)-1 && place[len(now)-1] < 0 {
		return nil
	}
	return place
}

// readingKey tells a reading from others: by its station and its start, or where it has neither, by its row.
type readingKey struct {
	station string
	start   int64
	row     int
}

// keys returns the keys of the previous readings and of the case's, made of the labels that both have.
func (p *Previous) keys(c *Case) (before, now []readingKey) {
	byStation := p.Used.Station != nil && c.Details.Station != nil
	byStart := p.Used.Start != nil && c.Details.Start != nil && !p.Used.Undated && !c.Details.Undated
	keys := func(d dataset.Details, count int, row func(int) int) []readingKey {
		keys := make([]readingKey, count)
		for i := range keys {
			if byStation { // fit.csv puts an apostrophe before what looks like a formula
				keys[i].station = strings.ReplaceAll(english.Printable(d.Station[i]), "'", "")
			}
			if byStart {
				keys[i].start = d.Start[i].UnixMilli()
			}
			if !byStation && !byStart {
				keys[i].row = row(i)
			}
		}
		return keys
	}
	return keys(p.Used.Details, len(p.Rows), func(i int) int { return p.Rows[i] }), keys(c.Details, len(c.Y), c.Row)
}

// sharesReadings reports whether the case has one of the previous stations or times or, without labels, one of its detections.
func (p *Previous) sharesReadings(c *Case) bool {
	before, now := p.keys(c)
	if now[0].row > 0 {
		values := map[float64]bool{}
		for _, v := range c.Y {
			values[v] = true
		}
		return p.Detections == 0 || slices.ContainsFunc(p.Used.Value, func(v float64) bool { return v != 0 && values[v] })
	}
	known := map[readingKey]bool{}
	place := func(k readingKey) readingKey {
		if k.station != "" {
			k.start = 0
		}
		return k
	}
	for _, k := range now {
		known[place(k)] = true
	}
	return slices.ContainsFunc(before, func(k readingKey) bool { return known[place(k)] })
}

// compareReadings finds the readings that are new, revised and gone.
func (p *Previous) compareReadings(c *Case, changes *Changes) {
	if p.Used == nil {
		changes.New, changes.Inferred = p.inferNew(c), true
		return
	}
	before, now := p.keys(c)
	type reading struct {
		readingKey
		value float64
	}
	same, unclaimed := map[reading]int{}, map[readingKey]int{}
	for i, key := range before {
		same[reading{key, p.Used.Value[i]}]++
		unclaimed[key]++
	}
	for i, key := range now {
		if r := (reading{key, c.Y[i]}); same[r] > 0 {
			same[r]--
			unclaimed[key]--
		} else {
			changes.New = append(changes.New, i)
		}
	}
	for _, i := range changes.New {
		if unclaimed[now[i]] > 0 {
			unclaimed[now[i]]--
			changes.Revised++
		}
	}
	changes.Removed = len(before) - (len(now) - len(changes.New)) - changes.Revised
}

// inferNew takes the surplus of readings for the latest ones, or else for the last in their table, provided that
// the others hold as many detections as the previous result had. It returns nil if neither does.
func (p *Previous) inferNew(c *Case) []int {
	if p.Readings < 0 || p.Readings >= len(c.Y) {
		return nil
	}
	byRow := make([]int, len(c.Y))
	for i := range byRow {
		byRow[i] = i
	}
	byTime := slices.Clone(byRow)
	if end := c.Details.End; len(end) > 0 {
		slices.SortStableFunc(byTime, func(i, j int) int { return end[i].Compare(end[j]) })
	}
	for _, order := range [][]int{byTime, byRow} {
		detections := 0
		for _, i := range order[:p.Readings] {
			if c.detected(i) {
				detections++
			}
		}
		if detections == p.Detections {
			return slices.Sorted(slices.Values(order[p.Readings:]))
		}
	}
	return nil
}
