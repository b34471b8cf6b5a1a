// Package transport turns the output of atmospheric transport models into source-receptor sensitivities.
//
// Forward runs are sampled at the readings by [Sample]. Backward runs are read by [Load] into [Fields], which say for
// every place and time of release what each reading would have been.
package transport

import (
	"cmp"
	"slices"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
)

// Fields are the backward fields of some readings, on one grid.
type Fields struct {
	Grid
	// Readings are the measurements that have a field, and Rows their positions among those that were given.
	Readings *dataset.Measurements
	Rows     []int
	// Runs holds the fields of each reading: one, or one for each member of an ensemble, in the order of their files.
	Runs [][]Field
	// Unit is the unit of release that the files imply, such as "µmol/s", or empty where it is that of the readings: Bq for Bq/m³.
	Unit     string
	Warnings []retrodict.Warning
}

// A Field is what one reading would be, per unit released in each step, layer and cell. Where the release is steady,
// it is per unit of the rate. Its planes are ordered by step and then by layer, and absent ones are 0.
type Field []Plane

// A Plane holds the values of one step and layer that are not 0. Its cells rise.
type Plane struct {
	Step, Layer int
	Cells       []int32
	Values      []float32
}

// At returns the value in one cell.
func (p Plane) At(cell int) float64 {
	if k, found := slices.BinarySearch(p.Cells, int32(cell)); found {
		return float64(p.Values[k])
	}
	return 0
}

func comparePlanes(a, b Plane) int {
	return cmp.Or(cmp.Compare(a.Step, b.Step), cmp.Compare(a.Layer, b.Layer))
}

// Members returns the size of the largest ensemble, which is 1 without any.
func (f *Fields) Members() int {
	members := 1
	for _, runs := range f.Runs {
		members = max(members, len(runs))
	}
	return members
}

// Member returns one field for each reading. A reading with fewer members uses its own in turn.
func (f *Fields) Member(member int) []Field {
	fields := make([]Field, len(f.Runs))
	for i, runs := range f.Runs {
		fields[i] = runs[member%len(runs)]
	}
	return fields
}

// Mean returns the mean of each reading's ensemble. A single run is shared, not copied.
func (f *Fields) Mean() []Field {
	fields := make([]Field, len(f.Runs))
	for i, runs := range f.Runs {
		fields[i] = meanOf(runs)
	}
	return fields
}

func meanOf(runs []Field) Field {
	if len(runs) == 1 {
		return runs[0]
	}
	var terms []term
	for _, field := range runs {
		for _, plane := range field {
			terms = append(terms, term{plane, 1 / float64(len(runs))})
		}
	}
	return sumOf(terms)
}

// term is a multiple of a plane.
type term struct {
	Plane
	weight float64
}

// sumOf adds up planes, which may come in any order and repeat.
func sumOf(terms []term) (sum Field) {
	slices.SortStableFunc(terms, func(a, b term) int { return comparePlanes(a.Plane, b.Plane) })
	for _, t := range terms {
		if len(sum) == 0 || comparePlanes(sum[len(sum)-1], t.Plane) != 0 {
			sum = append(sum, Plane{Step: t.Step, Layer: t.Layer})
		}
		sum[len(sum)-1].add(t.Plane, float32(t.weight))
	}
	return sum
}

// add merges a multiple of another plane into this one. Cells may be shared, and are never written to.
func (p *Plane) add(other Plane, weight float32) {
	if p.Cells == nil {
		p.Cells, p.Values = other.Cells, make([]float32, len(other.Values))
		for k, value := range other.Values {
			p.Values[k] = weight * value
		}
		return
	}
	room := max(len(p.Cells), len(other.Cells))
	cells, values, i := make([]int32, 0, room), make([]float32, 0, room), 0
	for k, cell := range other.Cells {
		for ; i < len(p.Cells) && p.Cells[i] < cell; i++ {
			cells, values = append(cells, p.Cells[i]), append(values, p.Values[i])
		}
		value := weight * other.Values[k]
		if i < len(p.Cells) && p.Cells[i] == cell {
			value += p.Values[i]
			i++
		}
		cells, values = append(cells, cell), append(values, value)
	}
	p.Cells, p.Values = append(cells, p.Cells[i:]...), append(values, p.Values[i:]...)
}
