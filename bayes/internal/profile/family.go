package profile

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict"
)

// family is the species that ratios tie together, and the state of their profile.
type family struct {
	habits
	members   []int // species; each comes after its parent, and ratios[k] belongs to members[k+1]
	ratios    []ratio
	shape     []float64 // of the first guess, by which each step is multiplied
	steps     []state
	attention []float64 // the share of sweeps that visit each step
	terms     []float64 // log prior of each step given the one before
	// expected and doubt are the mean and deviation of the prior on the centre of the levels.
	expected, doubt float64
	expectedStarts  float64 // counted in before any data
}

// LowEnd returns the lower end of a ratio's range. A range from 0 has no logarithm, and is taken to cover three decades.
func LowEnd(link retrodict.SpeciesLink) float64 { return cmp.Or(link.Low, link.High/1000) }

func newFamilies(model Model) []*family {
	layout := model.Layout
	var families []*family
	for species, root := range layout.Families() {
		if species != root {
			continue
		}
		f := &family{members: []int{root}, steps: make([]state, layout.Steps), terms: make([]float64, layout.Steps),
			attention: slices.Repeat([]float64{1}, layout.Steps), doubt: centreDoubt}
		for _, link := range layout.Links {
			if parent := slices.Index(f.members, link.Parent); parent >= 0 {
				low := LowEnd(link)
				f.members = append(f.members, link.Child)
				f.ratios = append(f.ratios, ratio{parent, math.Log(low), math.Log(link.High / low), 0.05, slices.Repeat([]float64{0.5}, layout.Steps)})
			}
		}
		families = append(families, f)
	}
	for _, f := range families {
		f.shape = guessedShape(model, f)
	}
	return families
}

// guessedShape returns the amount of a family's first species at which the family holds its first guess, or ones.
// A tenth of its mean is added to each step, so that readings can still raise one that was guessed to be empty;
// a family that was guessed to be empty throughout counts as a hundredth of the whole.
func guessedShape(model Model, f *family) []float64 {
	shape, total := slices.Repeat([]float64{1}, model.Layout.Steps), floats.Norm(model.Guess, 1)
	if total == 0 {
		return shape
	}
	mix := []float64{1}
	for _, r := range f.ratios {
		mix = append(mix, mix[r.parent]*math.Exp(r.low+r.span/2))
	}
	clear(shape)
	for _, species := range f.members {
		for t := range shape {
			shape[t] += math.Abs(model.Guess[model.Layout.Index(species, t)])
		}
	}
	floats.AddConst(0.1*cmp.Or(floats.Sum(shape), total/100)/float64(len(shape)), shape)
	floats.Scale(1/floats.Sum(mix), shape)
	return shape
}

// logFrom is the log density of step t given step from, which may lie outside the profile.
func (f *family) logFrom(from, t int) float64 {
	if from < 0 || from >= len(f.steps) {
		return f.logFirst(f.steps[t])
	}
	return f.logNext(f.steps[from], f.steps[t])
}

func (f *family) refreshTerms() {
	for t := range f.terms {
		f.terms[t] = f.logFrom(t-1, t)
	}
}
