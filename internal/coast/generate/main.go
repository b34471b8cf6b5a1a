// Generate writes the world.bin of package coast from Natural Earth in TopoJSON. That is the file
// countries-10m.json of the npm package world-atlas 2.0.2:
//
//	go run ./internal/coast/generate < countries-10m.json > internal/coast/world.bin
package main

import (
	"encoding/binary"
	"encoding/json"
	"log"
	"math"
	"os"
	"slices"

	"github.com/retrodict/retrodict/internal/coast"
)

// tolerance is how far a simplified line may stray, in degrees.
const tolerance = 0.015

type topology struct {
	Transform struct{ Scale, Translate [2]float64 }
	Arcs      [][][2]float64
	Objects   map[string]struct {
		Geometries []struct {
			Type string
			Arcs json.RawMessage
		}
	}
}

func main() {
	var t topology
	if err := json.NewDecoder(os.Stdin).Decode(&t); err != nil {
		log.Fatal(err)
	}
	var land, borders [][]coast.Point
	for _, arcs := range t.rings("land") {
		ring := t.join(arcs)
		// A shore that goes round the globe is Antarctica's, and closes over the pole.
		if first, last := ring[0], ring[len(ring)-1]; math.Abs(first.Lon-last.Lon) > 180 {
			ring = append(ring, coast.Point{Lon: last.Lon, Lat: -90}, coast.Point{Lon: first.Lon, Lat: -90}, first)
		}
		if ring = simplify(ring); len(ring) > 3 {
			land = append(land, ring)
		}
	}
	// A border is an arc that two countries share.
	uses := make([]int, len(t.Arcs))
	for _, arc := range slices.Concat(t.rings("countries")...) {
		uses[max(arc, ^arc)]++
	}
	for arc, count := range uses {
		if count > 1 {
			borders = append(borders, simplify(t.join([]int{arc})))
		}
	}
	if _, err := os.Stdout.Write(encode(land, borders)); err != nil {
		log.Fatal(err)
	}
}

// rings lists the arcs of each ring of an object. ^i is arc i backwards.
func (t topology) rings(object string) (rings [][]int) {
	for _, g := range t.Objects[object].Geometries {
		if g.Type == "Polygon" {
			g.Arcs = slices.Concat([]byte("["), g.Arcs, []byte("]"))
		}
		var polygons [][][]int
		if err := json.Unmarshal(g.Arcs, &polygons); err != nil {
			log.Fatal(err)
		}
		rings = append(rings, slices.Concat(polygons...)...)
	}
	return rings
}

// join makes one line of arcs, with no jump at the date line.
func (t topology) join(arcs []int) (line []coast.Point) {
	for _, arc := range arcs {
		from, x, y := len(line), 0.0, 0.0
		for _, step := range t.Arcs[max(arc, ^arc)] {
			x, y = x+step[0], y+step[1]
			line = append(line, coast.Point{Lon: x*t.Transform.Scale[0] + t.Transform.Translate[0], Lat: y*t.Transform.Scale[1] + t.Transform.Translate[1]})
		}
		if arc < 0 {
			slices.Reverse(line[from:])
		}
	}
	for i := 1; i < len(line); i++ {
		line[i].Lon = line[i-1].Lon + math.Remainder(line[i].Lon-line[i-1].Lon, 360)
	}
	return line
}

// simplify is the method of Douglas and Peucker.
func simplify(line []coast.Point) []coast.Point {
	a, b := line[0], line[len(line)-1]
	dx, dy := b.Lon-a.Lon, b.Lat-a.Lat
	farthest, distance := 0, tolerance
	for i, p := range line {
		along := 0.0
		if a != b {
			along = min(max(((p.Lon-a.Lon)*dx+(p.Lat-a.Lat)*dy)/(dx*dx+dy*dy), 0), 1)
		}
		if d := math.Hypot(p.Lon-a.Lon-along*dx, p.Lat-a.Lat-along*dy); d > distance {
			farthest, distance = i, d
		}
	}
	if farthest == 0 {
		return []coast.Point{a, b}
	}
	return append(simplify(line[:farthest+1]), simplify(line[farthest:])[1:]...)
}

func encode(sets ...[][]coast.Point) (data []byte) {
	var lon, lat int64
	for _, lines := range sets {
		data = binary.AppendVarint(data, int64(len(lines)))
		for _, line := range lines {
			data = binary.AppendVarint(data, int64(len(line)))
			for _, p := range line {
				x, y := int64(math.Round(p.Lon/coast.Quantum)), int64(math.Round(p.Lat/coast.Quantum))
				data = binary.AppendVarint(binary.AppendVarint(data, x-lon), y-lat)
				lon, lat = x, y
			}
		}
	}
	return data
}
