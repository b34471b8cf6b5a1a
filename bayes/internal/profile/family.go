package profile

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/ablation"
	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/kernel/finite"
)

// family is the series of one site that ratios or neighbouring heights tie together, and the state of their profile.
type family struct {
	dynamics
	members   []retrodict.Series // each comes after its parent, and ratios[k] belongs to members[k+1]
	ratios    []ratio
	shape     []float64 // of the first guess, by which each step is multiplied
	steps     []state
	attention []float64            // the signal-to-noise ratio near each step, which decides its rates
	rates     [][moveCount]float64 // the tries of each move that each step gets in a sweep
	yields    [moveCount]yield
	terms     []float64 // log prior of each step given the one before
	// expected and expectedRange are the mean and deviation of the prior on the centre of the levels.
	expected, expectedRange float64
	expectedStarts          float64 // counted in before any data
	// The first so many ratios are of neighbouring heights. Their logarithms have the deviation layering, and share one wander.
	layers   int
	layering float64
	unlinked bool // holds the wander at its most
}

// LowEnd returns the lower end of a ratio's range. A range from 0 has no logarithm, and is taken to cover three decades.
func LowEnd(link retrodict.SpeciesLink) float64 { return cmp.Or(link.Low, link.High/1000) }

// Families lists the series of each family, with those of a species without a parent first.
func Families(u retrodict.Unknowns) (families [][]retrodict.Series) {
	numbers, roots := map[[2]int]int{}, u.Families()
	for _, first := range []bool{true, false} {
		for _, s := range u.Series() {
			if key := [2]int{roots[s.Species], s.Site}; (roots[s.Species] == s.Species) == first {
				if _, known := numbers[key]; !known {
					numbers[key], families = len(families), append(families, nil)
				}
				families[numbers[key]] = append(families[numbers[key]], s)
			}
		}
	}
	return families
}

func newFamilies(model Model, strength []float64) (families []*family) {
	steps := model.Unknowns.Steps()
	for _, series := range Families(model.Unknowns) {
		f := &family{steps: apart[state](steps), terms: apart[float64](steps), attention: slices.Repeat([]float64{1}, steps), rates: make([][moveCount]float64, steps), layering: 2}
		join := func(s retrodict.Series, r ratio) {
			if r.wander, r.place = 0.05, make([]float64, steps); r.layering == nil {
				floats.AddConst(0.5, r.place)
			}
			f.members, f.ratios = append(f.members, s), append(f.ratios, r)
		}
		// Ratios run upward and downward from the height that shows most.
		heights, signals := series[:model.Unknowns.Size(dataset.Height)], make([]float64, model.Unknowns.Size(dataset.Height))
		for _, s := range series {
			for t := range steps {
				signals[s.Height] += math.Abs(model.Reference[s.Index(t)]) * strength[s.Index(t)]
			}
		}
		main := floats.MaxIdx(signals)
		f.members = append(f.members, heights[main])
		for _, way := range []int{1, -1} {
			for h := main + way; 0 <= h && h < len(heights); h += way {
				join(heights[h], ratio{parent: slices.Index(f.members, heights[h-way]), layering: &f.layering})
			}
		}
		if f.layers, f.unlinked = len(f.ratios), model.Omitted == ablation.LinkedHeights; f.unlinked {
			f.layering = mostLayering
			setWander(f.ratios, mostHeightWander)
		}
		for _, link := range model.Unknowns.Links {
			for _, s := range series {
				isParent := func(m retrodict.Series) bool { return m.Species == link.Parent && m.Height == s.Height }
				if low := LowEnd(link); s.Species == link.Child {
					join(s, ratio{parent: slices.IndexFunc(f.members, isParent), low: math.Log(low), span: math.Log(link.High / low)})
				}
			}
		}
		f.followGuess(model.Guess)
		f.startLayers(model.Reference, strength, signals[main])
		families = append(families, f)
	}
	return families
}

// startLayers sets the ratios of the heights to about those of a fit: in each step where it shows, and else over all steps.
// A height that starts far too high would hold the whole profile down, and one that starts far too low would never be found.
func (f *family) startLayers(x, strength []float64, mainSignal float64) {
	levels, amounts := dense.New(1+f.layers, len(f.steps)), make([]float64, len(f.members))
	for m := range levels.Rows {
		var fitted, perUnit float64
		shown, perUnits := levels.Row(m), make([]float64, len(f.steps))
		for t := range f.steps {
			j := f.members[m].Index(t)
			shown[t], perUnits[t] = math.Abs(x[j])*strength[j], f.mix(amounts, t, f.shape[t])[m]*strength[j]
			fitted, perUnit = fitted+shown[t], perUnit+perUnits[t]
		}
		overall := (fitted + 1e-3*mainSignal) / perUnit
		for t := range shown {
			if shown[t] > retrodict.Detected {
				shown[t] = math.Log(shown[t] / perUnits[t])
			} else {
				shown[t] = math.Log(min(overall, (shown[t]+1)/perUnits[t]))
			}
		}
	}
	for k := range f.layers {
		r := &f.ratios[k]
		for t := range r.place {
			if place := (levels.At(k+1, t) - levels.At(r.parent, t)) / f.layering; finite.Is(place) {
				r.place[t] = place
			}
		}
		r.wander = max(r.wander, mostHeightWander/2.0)
	}
}

// followGuess sets the shape and the heights' ratios at which the family holds its first guess. A tenth of its mean
// is added to each step, so that readings can still raise one that was guessed to be empty; a family that was guessed
// to be empty throughout counts as a hundredth of the whole.
func (f *family) followGuess(guess []float64) {
	f.shape = slices.Repeat([]float64{1}, len(f.steps))
	total := floats.Norm(guess, 1)
	if total == 0 {
		return
	}
	byHeight, own, mix := make([][]float64, 1+f.layers), 0.0, 0.0
	amounts := f.mix(make([]float64, len(f.members)), 0, 1)
	for k, s := range f.members {
		if byHeight[s.Height] == nil {
			byHeight[s.Height] = make([]float64, s.Steps)
		}
		for t := range s.Steps {
			byHeight[s.Height][t] += math.Abs(guess[s.Index(t)])
			own += math.Abs(guess[s.Index(t)])
		}
		mix += amounts[k]
	}
	clear(f.shape)
	for _, shape := range byHeight {
		floats.AddConst(0.1*cmp.Or(own, total/100)/float64(len(shape)*len(byHeight)), shape)
		floats.AddScaled(f.shape, 1/mix, shape)
	}
	for k := range f.ratios {
		if r := &f.ratios[k]; r.layering != nil {
			r.guessed = floats.DivTo(make([]float64, len(f.steps)), byHeight[f.members[k+1].Height], byHeight[f.members[r.parent].Height])
		}
	}
}

// mix sets the amount of each member at step t, for a given amount of the first species over all heights.
func (f *family) mix(amounts []float64, t int, first float64) []float64 {
	amounts[0] = 1
	for k := range f.ratios {
		r := &f.ratios[k]
		if amounts[k+1] = amounts[r.parent] * math.Exp(r.low+r.width()*r.place[t]); r.guessed != nil {
			amounts[k+1] *= r.guessed[t]
		}
	}
	sum := 1.0
	for _, v := range amounts[1 : 1+f.layers] {
		sum += v
	}
	for m := range amounts {
		amounts[m] *= first / sum
	}
	return amounts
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
