package transport

import (
	"cmp"
	"math"
	"slices"

	"github.com/retrodict/retrodict/dataset"
)

// earthRadius is in metres.
const earthRadius = 6371e3

// Grid is the places and times at which something may have been released.
type Grid struct {
	// X and Y are the cells' centres, rising: degrees east and north or, where Metres is set, metres.
	// Cell (i, j) has the number j·len(X) + i. Longitudes run on past 180 on a grid that crosses the date line.
	X, Y   []float64
	Metres bool
	// Tops holds the height of the top of each layer, in metres, rising. It is nil where the runs have one layer of unstated depth.
	Tops []float64
	// Steps are the periods of release, oldest first. They are nil where the release is steady: there is then one step, and its amount is a rate.
	Steps []dataset.Period
	// Undated says that the steps have no dates: step k is then the hour from [dataset.UndatedTime] of k.
	Undated bool
	// spacing is that of X and Y, where the runs state it. Only an axis of one cell needs it.
	spacing [2]float64
}

// Cells returns the number of cells in a layer.
func (g *Grid) Cells() int { return len(g.X) * len(g.Y) }

// Layers returns the number of layers, at least 1.
func (g *Grid) Layers() int { return max(1, len(g.Tops)) }

// StepCount returns the number of steps, which is 1 for a steady release.
func (g *Grid) StepCount() int { return max(1, len(g.Steps)) }

// Centre returns the position of a cell.
func (g *Grid) Centre(cell int) (x, y float64) { return g.X[cell%len(g.X)], g.Y[cell/len(g.X)] }

// Bounds returns the edges of a cell, which lie halfway between the centres.
func (g *Grid) Bounds(cell int) (west, east, south, north float64) {
	west, east = edges(g.X, cell%len(g.X), g.width(0))
	south, north = edges(g.Y, cell/len(g.X), g.width(1))
	if !g.Metres {
		south, north = max(south, -90), min(north, 90)
	}
	return west, east, south, north
}

// width returns that of the cell of an axis that has only one: as stated, or else as along the other axis.
func (g *Grid) width(axis int) float64 {
	if other := [...][]float64{g.Y, g.X}[axis]; g.spacing[axis] == 0 && len(other) > 1 {
		return other[1] - other[0]
	}
	return cmp.Or(g.spacing[axis], 1)
}

// edges returns the bounds of the i-th centre.
func edges(centres []float64, i int, width float64) (low, high float64) {
	last := len(centres) - 1
	if last == 0 {
		return centres[0] - width/2, centres[0] + width/2
	}
	below, above := max(i, 1), min(i+1, last)
	return centres[i] - (centres[below]-centres[below-1])/2, centres[i] + (centres[above]-centres[above-1])/2
}

// Area returns a cell's area in m².
func (g *Grid) Area(cell int) float64 {
	west, east, south, north := g.Bounds(cell)
	if g.Metres {
		return (east - west) * (north - south)
	}
	const radian = math.Pi / 180
	return earthRadius * earthRadius * (east - west) * radian * (math.Sin(north*radian) - math.Sin(south*radian))
}

// Circles reports whether the grid goes round the Earth, so that its last column lies beside its first.
func (g *Grid) Circles() bool {
	west, _ := edges(g.X, 0, g.width(0))
	last, east := edges(g.X, len(g.X)-1, g.width(0))
	return !g.Metres && east-west >= 360-(east-last)/2
}

// A Tap is one cell's part in the value at a point.
type Tap struct {
	Cell   int
	Weight float64
}

// Find returns the cell that holds a point. A longitude may be given on either side of the date line.
func (g *Grid) Find(x, y float64) (cell int, onGrid bool) {
	taps := g.taps(x, y, false)
	if taps == nil {
		return 0, false
	}
	return taps[0].Cell, true
}

// Around returns the bilinear weights of the four cells around a point, or nil off the grid.
func (g *Grid) Around(x, y float64) []Tap { return g.taps(x, y, true) }

func (g *Grid) taps(x, y float64, interpolate bool) (taps []Tap) {
	if !g.Metres {
		// Longitudes are counted east from the grid's western edge, whichever side of the date line that lies on.
		west, _ := edges(g.X, 0, g.width(0))
		x = west + math.Mod(math.Mod(x-west, 360)+360, 360)
	}
	for _, row := range neighbours(position(g.Y, y, g.width(1)), len(g.Y), false, interpolate) {
		for _, column := range neighbours(position(g.X, x, g.width(0)), len(g.X), g.Circles(), interpolate) {
			taps = append(taps, Tap{row.Cell*len(g.X) + column.Cell, row.Weight * column.Weight})
		}
	}
	return taps
}

// position returns where a coordinate lies along an axis: 0 at the first centre, 1 at the second.
func position(centres []float64, at float64, width float64) float64 {
	if len(centres) == 1 {
		return (at - centres[0]) / width
	}
	i, _ := slices.BinarySearch(centres, at)
	i = min(max(i, 1), len(centres)-1)
	return float64(i-1) + (at-centres[i-1])/(centres[i]-centres[i-1])
}

// neighbours returns the cells along one axis for a position, or none off the grid.
func neighbours(position float64, count int, circles, interpolate bool) []Tap {
	if math.IsNaN(position) || !circles && (position < -0.5 || position > float64(count)-0.5) {
		return nil
	}
	inside := func(index float64) int {
		if circles {
			return (int(index) + count) % count
		}
		return min(max(int(index), 0), count-1)
	}
	if !interpolate {
		return []Tap{{inside(math.Floor(position + 0.5)), 1}}
	}
	below := math.Floor(position)
	return []Tap{{inside(below), 1 - (position - below)}, {inside(below + 1), position - below}}
}
