package retrodict

// Layout says which unknown is which step of which species.
type Layout struct {
	Species, Steps int
	Interleaved    bool
	// Links has one entry a ratio. In a valid problem they form a forest, and a link comes after that of its parent.
	Links []SpeciesLink
}

// Layout returns the layout of a valid problem. It ignores Axes, which [Problem.Unknowns] does not.
func (p *Problem) Layout() Layout {
	_, n := p.Dims()
	species := max(1, len(p.Species))
	return Layout{Species: species, Steps: n / species, Interleaved: p.Interleaved, Links: p.Unknowns().Links}
}

// Index returns the column of M that belongs to one step of one species.
func (l Layout) Index(species, step int) int {
	if l.Interleaved {
		return step*l.Species + species
	}
	return species*l.Steps + step
}

// Profile returns the steps of one species out of n values.
func (l Layout) Profile(x []float64, species int) []float64 {
	profile := make([]float64, l.Steps)
	for step := range profile {
		profile[step] = x[l.Index(species, step)]
	}
	return profile
}

// Families returns, for each species, the species without a parent that its ratios lead to.
func (l Layout) Families() []int {
	family := make([]int, l.Species)
	for species := range family {
		family[species] = species
	}
	for _, link := range l.Links {
		family[link.Child] = family[link.Parent]
	}
	return family
}

// Selector returns the weights that sum the steps of one species.
func (l Layout) Selector(species int) []float64 {
	weights := make([]float64, l.Species*l.Steps)
	for step := range l.Steps {
		weights[l.Index(species, step)] = 1
	}
	return weights
}
