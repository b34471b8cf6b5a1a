package table

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
)

// The header of a matrix's column gives its place on each axis: the species, then NAME=VALUE pairs, then the time, as in
//
//	Cs-137 site="Unit 1" site_lon=141.03 site_lat=37.42 height=0..500m 2011-03-12T00:00Z/2011-03-12T03:00Z

var axisPair = regexp.MustCompile(`(?i)(?:^|\s)(species|site_lon|site_lat|site|height|time|lat|lon|y|x)=("(?:[^"\\]|\\.)*"|\S+)`)

// namesAxis reports whether a header holds a pair such as height=500m.
func namesAxis(header string) bool {
	return strings.Contains(header, "=") && axisPair.MatchString(header)
}

// IsUnknown reports whether a header places its column on an axis of the unknowns.
func IsUnknown(header string) bool {
	_, ok := splitStep(header)
	return ok || namesAxis(header)
}

// Headers returns the header of each column of a matrix whose columns have these axes. An axis without coordinates is numbered from 1.
func Headers(axes []dataset.Dimension) []string {
	count := 1
	timed := false
	for _, axis := range axes {
		count, timed = count*axis.Len(), timed || axis.Times != nil
	}
	headers := make([]string, count)
	first, last := slices.Clone(headers), slices.Clone(headers)
	for _, axis := range axes {
		count /= axis.Len()
		part, words := headers, make([]string, axis.Len())
		switch {
		case axis.Times != nil:
			part = last
		case axis.Name == dataset.Species:
			part = first
		}
		for i := range words {
			words[i] = spellPosition(axis, i, timed)
		}
		for j := range part {
			part[j] += " " + words[j/count%len(words)]
		}
	}
	for j := range headers {
		headers[j] = strings.TrimSpace(first[j] + headers[j] + last[j])
	}
	return headers
}

func spellPosition(axis dataset.Dimension, i int, timed bool) string {
	number := func(v float64) string { return strconv.FormatFloat(v, 'g', 10, 64) }
	unit := strings.ReplaceAll(axis.Unit, " ", "")
	if axis.Name == dataset.Lat || axis.Name == dataset.Lon {
		unit = ""
	}
	value := strconv.Itoa(i + 1)
	switch {
	case axis.Times != nil:
		last := len(axis.Times) - 1
		if i == last && axis.Step > 0 && (i == 0 || axis.Times[i].Sub(axis.Times[i-1]) != axis.Step) {
			return cell.Stamp(axis.Times[i]) + "/" + cell.Stamp(axis.Times[i].Add(axis.Step))
		}
		return cell.Stamp(axis.Times[i])
	case axis.Labels != nil:
		value = axis.Labels[i]
		if plain, ok := splitStep(value + " 2020-04-01T03:00Z"); axis.Name == dataset.Species && timed && ok && plain.species == value && !namesAxis(value) {
			return value
		}
		if quoted := strconv.Quote(value); value == "" || strings.Contains(value, " ") || quoted[1:len(quoted)-1] != value {
			value = quoted
		}
	case axis.Bounds != nil && (axis.Name == dataset.Height || axis.Values == nil):
		value = number(axis.Bounds[i][0]) + ".." + number(axis.Bounds[i][1]) + unit
	case axis.Values != nil:
		value = number(axis.Values[i]) + unit
	default:
		value = "#" + value
	}
	if axis.Lon != nil && axis.Lat != nil {
		value += " site_lon=" + number(axis.Lon[i]) + " site_lat=" + number(axis.Lat[i])
	}
	return axis.Name + "=" + value
}

// LabelledAxis is an axis that headers name.
type LabelledAxis struct {
	dataset.Dimension
	// Position holds each column's place on the axis.
	Position []int
}

// ParseHeaders returns the axes that the headers of a matrix name, in the order of [dataset.AxisNames], or none.
// Names come in the order of their first column, times rise, and coordinates rise unless they fall throughout.
func ParseHeaders(headers []string) ([]LabelledAxis, error) {
	if !slices.ContainsFunc(headers, IsUnknown) {
		return nil, nil
	}
	texts := map[string][]string{}
	set := func(key string, j int, text string) {
		if texts[key] == nil && text != "" {
			texts[key] = make([]string, len(headers))
		}
		if text != "" {
			texts[key][j] = text
		}
	}
	for j, header := range headers {
		rest := header
		for namesAxis(rest) {
			at := axisPair.FindStringSubmatchIndex(rest)
			text := rest[at[4]:at[5]]
			if unquoted, err := strconv.Unquote(text); err == nil {
				text = unquoted
			}
			set(strings.ToLower(rest[at[2]:at[3]]), j, text)
			rest = strings.TrimSpace(rest[:at[0]] + rest[at[1]:])
		}
		if step, ok := splitStep(rest); ok {
			set(dataset.Species, j, step.species)
			set(dataset.Time, j, step.start)
			set("end", j, step.end)
		} else if rest != header {
			set(dataset.Species, j, rest)
		}
	}
	var axes []LabelledAxis
	for _, name := range dataset.AxisNames() {
		if texts[name] == nil {
			continue
		}
		axis, err := parseAxis(name, texts, headers)
		if err != nil {
			return nil, err
		}
		axes = append(axes, axis)
	}
	return axes, nil
}

func parseAxis(name string, texts map[string][]string, headers []string) (LabelledAxis, error) {
	if j := slices.Index(texts[name], ""); j >= 0 {
		if times := texts[dataset.Time]; times != nil && times[j] == "" {
			name = dataset.Time
		}
		return LabelledAxis{}, fmt.Errorf("the column %q has no %s, as others do; head it like %q, or remove it",
			cell.Excerpt(headers[j]), name, headers[slices.IndexFunc(texts[name], func(s string) bool { return s != "" })])
	}
	axis := LabelledAxis{Dimension: dataset.Dimension{Name: name}, Position: make([]int, len(headers))}
	var firstColumn []int
	known := map[string]int{}
	for j, text := range texts[name] {
		if _, seen := known[text]; !seen {
			known[text], firstColumn, axis.Labels = len(known), append(firstColumn, j), append(axis.Labels, text)
		}
		axis.Position[j] = known[text]
	}
	axis.Size = len(known)
	switch {
	case !slices.ContainsFunc(axis.Labels, func(s string) bool { return s[0] != '#' }):
		if axis.takeNumbers(func(s string) string { return s[1:] }) {
			axis.Values, axis.Bounds = nil, nil
		}
	case name == dataset.Site && texts["site_lon"] != nil && texts["site_lat"] != nil:
		for _, j := range firstColumn {
			lon, isLon := cell.Degrees(texts["site_lon"][j], "EW")
			lat, isLat := cell.Degrees(texts["site_lat"][j], "NS")
			if !isLon || !isLat {
				lon, lat = math.NaN(), math.NaN()
			}
			axis.Lon, axis.Lat = append(axis.Lon, lon), append(axis.Lat, lat)
		}
	case name == dataset.Species || name == dataset.Site:
	case axis.takeNumbers(strings.TrimSpace) && axis.Unit == "" && name == dataset.Time && !cell.IsTime(texts[name][0]):
	case name == dataset.Time:
		return parseTimes(texts[name], texts["end"], headers)
	case axis.Labels != nil && name != dataset.Height:
		return axis, fmt.Errorf("the columns' %s is not a number in one unit throughout, as in %q", name, name+"=40.5")
	}
	return axis, nil
}

var coordinate = regexp.MustCompile(`^([-+]?[\d.]*?\d(?:[eE][-+]?\d+)?)(?:(?:\.\.|-)([-+]?[\d.]*\d(?:[eE][-+]?\d+)?))?\s*([\pL°]*)$`)

// takeNumbers replaces labels such as 500m or 0..500m by coordinates, if all are such and share their unit.
func (a *LabelledAxis) takeNumbers(trim func(string) string) bool {
	numbered, ranges := dataset.Dimension{Name: a.Name, Size: a.Size}, false
	for i, label := range a.Labels {
		parts := coordinate.FindStringSubmatch(strings.ToLower(trim(label)))
		if parts == nil || i > 0 && parts[3] != numbered.Unit {
			return false
		}
		low, isLow := cell.Plain(parts[1])
		high, isHigh := low, true
		if parts[2] != "" {
			high, isHigh = cell.Plain(parts[2])
			ranges = true
		}
		if !isLow || !isHigh {
			return false
		}
		numbered.Unit, numbered.Values, numbered.Bounds = parts[3], append(numbered.Values, low/2+high/2), append(numbered.Bounds, [2]float64{low, high})
	}
	if !ranges {
		numbered.Bounds = nil
	}
	a.Dimension = numbered
	order := make([]int, a.Size)
	for i := range order {
		order[i] = i
	}
	rising := func(i, j int) int { return slices.Compare(a.Values[i:i+1], a.Values[j:j+1]) }
	if a.Name == dataset.Time || !slices.IsSortedFunc(order, func(i, j int) int { return rising(j, i) }) {
		slices.SortStableFunc(order, rising)
	}
	place := make([]int, a.Size)
	for to, from := range order {
		place[from] = to
	}
	for j, from := range a.Position {
		a.Position[j] = place[from]
	}
	a.Dimension = a.Select(order)
	return true
}

// parseTimes makes the time axis. The last step is as long as the one before, unless its header has an end.
func parseTimes(starts, ends, headers []string) (LabelledAxis, error) {
	times, at, err := cell.ParseTimes(slices.Concat(starts, ends))
	if err != nil {
		return LabelledAxis{}, fmt.Errorf("the header %q: %w", headers[at%len(headers)], err)
	}
	steps := slices.CompactFunc(slices.SortedFunc(slices.Values(times[:len(starts)]), time.Time.Compare), time.Time.Equal)
	axis := LabelledAxis{dataset.Dimension{Name: dataset.Time, Size: len(steps), Times: steps}, make([]int, len(starts))}
	last := len(steps) - 1
	if last > 0 {
		axis.Step = steps[last].Sub(steps[last-1])
	}
	for j := range starts {
		axis.Position[j], _ = slices.BinarySearchFunc(steps, times[j], time.Time.Compare)
		if axis.Position[j] == last && ends != nil && times[len(starts)+j].After(steps[last]) {
			axis.Step = times[len(starts)+j].Sub(steps[last])
		}
	}
	return axis, nil
}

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
