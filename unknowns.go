package retrodict

import (
	"slices"

	"github.com/retrodict/retrodict/dataset"
)

// Unknowns says what each column of M stands for. An axis that is absent counts as one of size 1, so code
// that asks for species, heights or steps serves every problem. Names are those of [dataset.AxisNames].
type Unknowns struct {
	// Axes are in the order of M's columns, slowest first, and each has its Size.
	Axes []dataset.Dimension
	// Links has one entry a ratio. In a valid problem they form a forest, and a link comes after that of its parent.
	Links []SpeciesLink
}

// SpeciesLink is a [Ratio] by number: Low ≤ Child/Parent ≤ High.
type SpeciesLink struct {
	Child, Parent int
	Low, High     float64
	// Ratio is its index in Problem.Ratios.
	Ratio int
}

// Unknowns describes the columns of a valid problem. Without Axes, they are the steps of each species.
func (p *Problem) Unknowns() Unknowns {
	u := Unknowns{Axes: p.namedAxes()}
	_, n := p.Dims()
	if open := slices.IndexFunc(u.Axes, func(a dataset.Dimension) bool { return a.Size == 0 }); open >= 0 {
		u.Axes[open].Size = 1
		u.Axes[open].Size = n / max(1, u.Len())
	}
	names := u.Axis(dataset.Species).Labels
	var follow func(parent string)
	follow = func(parent string) {
		for i, r := range p.Ratios {
			if r.Denominator == parent {
				u.Links = append(u.Links, SpeciesLink{
					Child: slices.Index(names, r.Numerator), Parent: slices.Index(names, parent),
					Low: min(r.Low, r.High), High: max(r.Low, r.High), Ratio: i,
				})
				follow(r.Numerator)
			}
		}
	}
	for _, name := range names {
		if !slices.ContainsFunc(p.Ratios, func(r Ratio) bool { return r.Numerator == name }) {
			follow(name)
		}
	}
	return u
}

// namedAxes joins Axes with Species and Interleaved. A size that is left out stays 0.
func (p *Problem) namedAxes() []dataset.Dimension {
	axes := slices.Clone(p.Axes)
	if len(axes) == 0 {
		axes = []dataset.Dimension{{Name: dataset.Time}}
	}
	species := dataset.Dimension{Name: dataset.Species, Labels: p.Species}
	switch at := (Unknowns{Axes: axes}).place(dataset.Species); {
	case len(p.Species) == 0:
	case at >= 0 && axes[at].Labels == nil:
		axes[at].Labels = p.Species
	case at < 0 && p.Interleaved:
		axes = append(axes, species)
	case at < 0:
		axes = slices.Insert(axes, 0, species)
	}
	for i := range axes {
		axes[i].Size = axes[i].Len()
	}
	return axes
}

func (u Unknowns) place(name string) int {
	for i := range u.Axes {
		if u.Axes[i].Name == name {
			return i
		}
	}
	return -1
}

// Len returns the number of unknowns.
func (u Unknowns) Len() int {
	n := 1
	for i := range u.Axes {
		n *= u.Axes[i].Size
	}
	return n
}

// Shape returns the sizes of the axes.
func (u Unknowns) Shape() []int {
	shape := make([]int, len(u.Axes))
	for i := range shape {
		shape[i] = u.Axes[i].Size
	}
	return shape
}

// Has reports whether there is an axis of that name.
func (u Unknowns) Has(name string) bool { return u.place(name) >= 0 }

// Axis returns the axis of that name, or one of size 1 without coordinates.
func (u Unknowns) Axis(name string) dataset.Dimension {
	if at := u.place(name); at >= 0 {
		return u.Axes[at]
	}
	return dataset.Dimension{Name: name, Size: 1}
}

// Size returns the number of positions along an axis.
func (u Unknowns) Size(name string) int {
	if at := u.place(name); at >= 0 {
		return u.Axes[at].Size
	}
	return 1
}

// Species returns the number of species.
func (u Unknowns) Species() int { return u.Size(dataset.Species) }

// Steps returns the number of time steps.
func (u Unknowns) Steps() int { return u.Size(dataset.Time) }

// Stride returns how many columns lie between neighbours along an axis.
func (u Unknowns) Stride(name string) int {
	stride := 1
	for i := len(u.Axes) - 1; i >= 0 && u.Axes[i].Name != name; i-- {
		stride *= u.Axes[i].Size
	}
	return stride
}

// Position returns where a column lies along an axis.
func (u Unknowns) Position(name string, column int) int {
	return column / u.Stride(name) % u.Size(name)
}

// Map returns the axes that run north and east, lat and lon or y and x, and whether the unknowns have them.
func (u Unknowns) Map() (north, east dataset.Dimension, ok bool) {
	if u.Has(dataset.Y) || u.Has(dataset.X) {
		return u.Axis(dataset.Y), u.Axis(dataset.X), true
	}
	return u.Axis(dataset.Lat), u.Axis(dataset.Lon), u.Has(dataset.Lat) || u.Has(dataset.Lon)
}

// Columns returns, in rising order, the columns at one position of an axis. The lists of two positions
// pair up: their k-th entries differ along that axis only.
func (u Unknowns) Columns(name string, position int) []int {
	n, size, stride := u.Len(), u.Size(name), u.Stride(name)
	columns := make([]int, 0, n/size)
	for first := position * stride; first < n; first += size * stride {
		for j := range stride {
			columns = append(columns, first+j)
		}
	}
	return columns
}

// Selector returns the weights that sum the unknowns at one position of an axis.
func (u Unknowns) Selector(name string, position int) []float64 {
	weights := make([]float64, u.Len())
	for _, j := range u.Columns(name, position) {
		weights[j] = 1
	}
	return weights
}

// Groups returns, for each column, its place in an array that has only the named axes, slowest first, and that array's length.
func (u Unknowns) Groups(names ...string) (of []int, count int) {
	of, count = make([]int, u.Len()), 1
	for _, name := range names {
		size, stride := u.Size(name), u.Stride(name)
		for j := range of {
			of[j] = of[j]*size + j/stride%size
		}
		count *= size
	}
	return of, count
}

// Sum adds x up along all axes but the named ones. The result has those axes, slowest first.
func (u Unknowns) Sum(x []float64, keep ...string) []float64 {
	of, count := u.Groups(keep...)
	sums := make([]float64, count)
	for j, group := range of {
		sums[group] += x[j]
	}
	return sums
}

// Profile returns what one species releases in each step, from all sites, heights and cells together.
func (u Unknowns) Profile(x []float64, species int) []float64 {
	profile, stride := make([]float64, u.Steps()), u.Stride(dataset.Time)
	for _, j := range u.Columns(dataset.Species, species) {
		profile[j/stride%len(profile)] += x[j]
	}
	return profile
}

// Series is the unknowns that differ only in time: one species, from one site, height and cell.
type Series struct {
	// Species, Site and Height are positions along those axes.
	Species, Site, Height int
	// First is the column of step 0, and Stride the columns from one step to the next.
	First, Stride, Steps int
}

// Index returns the column of one step.
func (s Series) Index(step int) int { return s.First + step*s.Stride }

// Series returns the time series that the unknowns consist of, by species and then in the order of M's columns.
// Every species has equally many, and the k-th of each lies at the same place.
func (u Unknowns) Series() []Series {
	steps, stride := u.Steps(), u.Stride(dataset.Time)
	all := make([]Series, 0, u.Len()/steps)
	for species := range u.Species() {
		for _, j := range u.Columns(dataset.Species, species) {
			if j/stride%steps == 0 {
				all = append(all, Series{species, u.Position(dataset.Site, j), u.Position(dataset.Height, j), j, stride, steps})
			}
		}
	}
	return all
}

// Families returns, for each species, the species without a parent that its ratios lead to.
func (u Unknowns) Families() []int {
	family := make([]int, u.Species())
	for species := range family {
		family[species] = species
	}
	for _, link := range u.Links {
		family[link.Child] = family[link.Parent]
	}
	return family
}
