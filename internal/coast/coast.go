// Package coast holds the world's coastlines and national borders, to about a kilometre and a half.
//
// They are simplified from the 1:10m countries of Natural Earth 4.1.0 (naturalearthdata.com), which is in the public domain.
package coast

import (
	_ "embed"
	"encoding/binary"
	"iter"
	"math"
	"sync"
)

// Credit is the line that a map gives its coastlines.
const Credit = "Coastlines and borders: Natural Earth."

// Quantum is the unit of the stored coordinates, in degrees.
const Quantum = 0.005

// stored is varints: the land's rings and then the borders, each as a count of lines.
// A line is a count of points, and then each point's step in longitude and latitude from the one before.
//
//go:embed world.bin
var stored []byte

// Point is a place, in degrees.
type Point struct{ Lon, Lat float64 }

// Box is a part of the globe. Its longitudes may run past ±180.
type Box struct{ West, East, South, North float64 }

// Land yields the closed shores that reach into a box, with longitudes as the box counts them.
// A place is on land when an odd number of them surround it. Each slice is valid until the next.
func Land(box Box) iter.Seq[[]Point] { return within(world()[0], box) }

// Borders yields the borders between countries as [Land] yields shores.
func Borders(box Box) iter.Seq[[]Point] { return within(world()[1], box) }

// OnLand reports whether a place is on land. Lakes count as land, but for the Caspian Sea.
func OnLand(p Point) (land bool) {
	for ring := range Land(Box{p.Lon, p.Lon, p.Lat, p.Lat}) {
		for i, b := range ring[1:] {
			if a := ring[i]; (a.Lat > p.Lat) != (b.Lat > p.Lat) && p.Lon < a.Lon+(p.Lat-a.Lat)/(b.Lat-a.Lat)*(b.Lon-a.Lon) {
				land = !land
			}
		}
	}
	return land
}

// line has no jump at the date line: its longitudes run on past ±180.
type line struct {
	points []Point
	Box
}

func within(lines []line, box Box) iter.Seq[[]Point] {
	return func(yield func([]Point) bool) {
		var shifted []Point
		for _, l := range lines {
			if l.North < box.South || l.South > box.North {
				continue
			}
			// Nothing wider than the globe is asked for, so a line shows at most three times.
			first := math.Ceil((box.West - l.East) / 360)
			for k := range 3 {
				shift := 360 * (first + float64(k))
				if !(l.West+shift <= box.East) {
					break
				}
				shifted = shifted[:0]
				for _, p := range l.points {
					shifted = append(shifted, Point{p.Lon + shift, p.Lat})
				}
				if !yield(shifted) {
					return
				}
			}
		}
	}
}

var world = sync.OnceValue(func() (sets [2][]line) {
	rest := stored
	next := func() int {
		v, size := binary.Varint(rest)
		rest = rest[size:]
		return int(v)
	}
	lon, lat := 0, 0
	for s := range sets {
		sets[s] = make([]line, next())
		for i := range sets[s] {
			l := line{make([]Point, next()), Box{math.Inf(1), math.Inf(-1), math.Inf(1), math.Inf(-1)}}
			for k := range l.points {
				lon += next()
				lat += next()
				p := Point{Quantum * float64(lon), Quantum * float64(lat)}
				l.points[k], l.Box = p, Box{min(l.West, p.Lon), max(l.East, p.Lon), min(l.South, p.Lat), max(l.North, p.Lat)}
			}
			sets[s][i] = l
		}
	}
	return sets
})
