package dataset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The names that an axis of the unknowns may have. A map has Lat and Lon in degrees, or Y and X in metres.
const (
	Species = "species"
	Site    = "site"
	Height  = "height"
	Time    = "time"
	Lat     = "lat"
	Lon     = "lon"
	Y       = "y"
	X       = "x"
)

// AxisNames lists the names that an axis of the unknowns may have.
func AxisNames() []string { return []string{Species, Site, Height, Time, Lat, Lon, Y, X} }

// ParseAxes reads axes such as "height=6" and "time", whose size is left open.
func ParseAxes(items []string) (axes []Dimension, err error) {
	for _, item := range items {
		name, size, sized := strings.Cut(item, "=")
		axis := Dimension{Name: strings.ToLower(strings.TrimSpace(name))}
		if !slices.Contains(AxisNames(), axis.Name) {
			return nil, fmt.Errorf("unknown axis %q: the axes may be %s", name, strings.Join(AxisNames(), ", "))
		}
		if axis.Size, _ = strconv.Atoi(strings.TrimSpace(size)); sized && axis.Size < 1 {
			return nil, fmt.Errorf("the size of %s is %q: it must be a whole number from 1, as in height=6", axis.Name, size)
		}
		axes = append(axes, axis)
	}
	return axes, nil
}

// Dimension is one named axis of an array, or of the unknowns. Each slice has one entry a position, or is nil when unknown.
type Dimension struct {
	Name string
	Size int
	// Labels name the positions: species, sites.
	Labels []string
	// Values are coordinates in Unit: a cell's centre, a height.
	Values []float64
	// Bounds are the two ends of each cell or layer, in Unit.
	Bounds [][2]float64
	// Unit is such as "m", or empty.
	Unit string
	// Times holds the start of each step. Step is the length of the last; each other ends where the next begins.
	Times []time.Time
	Step  time.Duration
	// Lon and Lat place each site, in degrees.
	Lon, Lat []float64
}

// Len returns Size or, when that is left at 0, the number of coordinates.
func (a Dimension) Len() int {
	if a.Size != 0 {
		return a.Size
	}
	return max(len(a.Labels), len(a.Values), len(a.Bounds), len(a.Times), len(a.Lon))
}

// Check reports coordinates that do not have an entry for each position.
func (a Dimension) Check() error {
	n := a.Len()
	if n < 0 {
		return fmt.Errorf("the axis %s has the size %d: it must be at least 1", a.Name, n)
	}
	if fits(a.Labels, n) && fits(a.Values, n) && fits(a.Bounds, n) && fits(a.Times, n) && fits(a.Lon, n) && fits(a.Lat, n) {
		return nil
	}
	return fmt.Errorf("the axis %s has the size %d, but another number of labels or coordinates", a.Name, n)
}

// Label names one position for a reader: "Cs-137", "0 to 500 m", or failing all else "height 2", counted from 1.
func (a Dimension) Label(position int) string {
	number := func(v float64) string { return strconv.FormatFloat(v, 'f', -1, 32) }
	unit := ""
	if a.Unit != "" {
		unit = " " + a.Unit
	}
	switch {
	case a.Labels != nil:
		return a.Labels[position]
	case a.Times != nil:
		return a.Times[position].UTC().Format(time.RFC3339)
	case a.Bounds != nil && a.Bounds[position][0] != a.Bounds[position][1]:
		return number(a.Bounds[position][0]) + " to " + number(a.Bounds[position][1]) + unit
	case a.Bounds != nil:
		return number(a.Bounds[position][0]) + unit
	case a.Values != nil && a.Name != Site:
		return number(a.Values[position]) + unit
	case a.Values != nil:
		return a.Name + " " + number(a.Values[position])
	}
	return fmt.Sprint(a.Name, " ", position+1)
}

// Select returns the axis of the given positions, in the given order.
func (a Dimension) Select(positions []int) Dimension {
	a.Size, a.Labels, a.Values, a.Bounds = len(positions), pick(a.Labels, positions), pick(a.Values, positions), pick(a.Bounds, positions)
	a.Times, a.Lon, a.Lat = pick(a.Times, positions), pick(a.Lon, positions), pick(a.Lat, positions)
	return a
}
