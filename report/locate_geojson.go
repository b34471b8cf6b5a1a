package report

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/retrodict/retrodict/locate"
)

// WriteGeoJSON writes each source's region and best place. On a grid in metres, the coordinates are its own.
func (l Location) WriteGeoJSON(w io.Writer) error {
	type object = map[string]any
	var features []object
	add := func(geometry string, coordinates any, properties object) {
		features = append(features, object{"type": "Feature", "geometry": object{"type": geometry, "coordinates": coordinates}, "properties": properties})
	}
	for k, s := range l.Sources {
		region := l.sourceAsJSON(s).Region
		add("MultiPolygon", l.polygons(s.Region), object{"name": "region", "source": k + 1, "level": l.Level, "cells": region.Cells, "area": region.Area, "area_unit": region.Unit})
		add("Point", [2]float64{s.BestX, s.BestY}, object{"name": "best", "source": k + 1})
	}
	return json.NewEncoder(w).Encode(object{"type": "FeatureCollection", "features": features})
}

// A corner is one of the points where cells meet, counted from the grid's south-west.
type corner struct{ column, row int }

// polygons returns a region's outlines as GeoJSON has them: each an outer ring, anticlockwise, and then its holes.
// Longitudes lie within ±180°, and a region is cut at the date line.
func (l Location) polygons(region locate.Region) (polygons [][][][2]float64) {
	// Each turn of the Earth has its own cells. A cell across the date line is in two.
	turns := map[int]map[corner]bool{}
	for _, cell := range region.Cells {
		west, east, _, _ := l.Bounds(cell)
		first, last := 0, 0
		if !l.Metres {
			first, last = int(math.Floor((west+180)/360+1e-9)), int(math.Floor((east+180)/360-1e-9))
		}
		for turn := first; turn <= last; turn++ {
			if turns[turn] == nil {
				turns[turn] = map[corner]bool{}
			}
			turns[turn][corner{cell % len(l.X), cell / len(l.X)}] = true
		}
	}
	for _, turn := range slices.Sorted(maps.Keys(turns)) {
		for _, rings := range outlines(turns[turn]) {
			var polygon [][][2]float64
			for _, ring := range rings {
				var points [][2]float64
				for _, c := range append(ring, ring[0]) {
					x, east, y, north := l.Bounds(min(c.row, len(l.Y)-1)*len(l.X) + min(c.column, len(l.X)-1))
					if c.column == len(l.X) {
						x = east
					}
					if c.row == len(l.Y) {
						y = north
					}
					if !l.Metres {
						x = min(max(x-360*float64(turn), -180), 180)
					}
					points = append(points, [2]float64{x, y})
				}
				polygon = append(polygon, points)
			}
			polygons = append(polygons, polygon)
		}
	}
	return polygons
}

// outlines returns the rings around each connected part of a set of cells, the outer one first. It empties the set.
func outlines(cells map[corner]bool) (parts [][][]corner) {
	sides := [4]corner{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}
	plus := func(a, b corner) corner { return corner{a.column + b.column, a.row + b.row} }
	southWestFirst := func(a, b corner) int { return cmp.Or(a.row-b.row, a.column-b.column) }
	for _, first := range slices.SortedFunc(maps.Keys(cells), southWestFirst) {
		if !cells[first] {
			continue
		}
		members, part := []corner{first}, map[corner]bool{first: true}
		for k := 0; k < len(members); k++ {
			delete(cells, members[k])
			for _, side := range sides {
				if next := plus(members[k], side); cells[next] && !part[next] {
					members, part[next] = append(members, next), true
				}
			}
		}
		// An edge runs along a side with its cell on the left. The first cell's southern edge is on the outer ring.
		type edge struct {
			cell corner
			side int
		}
		starts, done := [4]corner{{0, 0}, {1, 0}, {1, 1}, {0, 1}}, map[edge]bool{}
		var rings [][]corner
		for _, cell := range members {
			for side := range sides {
				var ring []corner
				for e := (edge{cell, side}); !done[e] && !part[plus(e.cell, sides[(e.side+3)%4])]; {
					done[e], ring = true, append(ring, plus(e.cell, starts[e.side]))
					ahead, right := plus(e.cell, sides[e.side]), (e.side+3)%4
					switch {
					case part[plus(ahead, sides[right])]:
						e = edge{plus(ahead, sides[right]), right}
					case part[ahead]:
						e.cell = ahead
					default:
						e.side = (e.side + 1) % 4
					}
				}
				if ring != nil {
					rings = append(rings, ring)
				}
			}
		}
		parts = append(parts, rings)
	}
	return parts
}
