package retrodict

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/dataset"
)

// A release would be noticed from the signal-to-noise ratio Noticed, and counts as found from Detected.
const Noticed, Detected = 2, 3

// Visibility returns [Result.Visibility] from an estimate x, a first guess or nil, and the signal-to-noise ratio that one
// unit of each unknown would give. Each species and site has its own typical step, and species tied by ratios are seen together.
func (u Unknowns) Visibility(strength, x, guess []float64) []float64 {
	// However finely time is cut, a step is seen if this share of the release would be noticed in it.
	const leastShare = 0.1
	sourceOf, sources := u.Groups(dataset.Species, dataset.Site)
	signal, amount, seenBy, best := make([]float64, sources), make([]float64, sources), make([]float64, sources), make([]float64, sources)
	for j, source := range sourceOf {
		// Steps count by what they add to the readings, so that a wild value in a dark step has no say.
		s := min(strength[j], largestEntry)
		weight := min(s*math.Abs(x[j]), largestEntry)
		signal[source], amount[source], seenBy[source] = signal[source]+weight, amount[source]+weight*math.Abs(x[j]), seenBy[source]+weight*s
		best[source] = max(best[source], s)
	}
	visibility, families, stride := make([]float64, len(x)), u.Families(), u.Stride(dataset.Species)
	rootOf := func(j int) int {
		species := u.Position(dataset.Species, j)
		return j + (families[species]-species)*stride
	}
	for j, source := range sourceOf {
		if strength[j] == 0 {
			continue
		}
		// Where little or nothing was released, the typical step is one that would show plainly where the view is best.
		typical := max(10*Noticed/best[source], math.Abs(x[j])*Noticed/Detected)
		if signal[source] > 0 {
			typical = max(typical, amount[source]/signal[source], leastShare*signal[source]/seenBy[source]*signal[source])
		}
		if guess != nil {
			typical = max(typical, math.Abs(guess[j]))
		}
		visibility[rootOf(j)] = math.Hypot(visibility[rootOf(j)], strength[j]*typical)
	}
	for j := range visibility {
		visibility[j] = visibility[rootOf(j)]
	}
	return visibility
}

// holdUnseen applies the one rule for unknowns that no reading sees, so that a prior cannot pass for knowledge.
// Such an unknown has no upper bound, and neither has a sum of such unknowns alone. Beside others, and where the posterior
// was sampled, it counts as its first guess, or as nothing.
func (r *Result) holdUnseen(p *Problem) {
	r.Unseen = nil
	for j, seen := range r.Visibility {
		if seen < Noticed {
			r.Unseen = append(r.Unseen, j)
		}
	}
	r.guess = p.FirstGuess
	for _, j := range r.Unseen {
		if r.Draws != nil && p.FirstGuess != nil {
			r.X[j] = p.FirstGuess[j]
		} else if r.Draws != nil {
			r.X[j] = 0
		}
	}
	if r.Posterior != nil {
		r.Posterior = openEnded{r.Posterior, r.Draws, r.X, r.Unseen, p.AllowNegative}
	}
}

// Draw copies draw i to dst, as the intervals see it. An unseen unknown holds its first guess, or NaN without one.
func (r *Result) Draw(dst []float64, i int) {
	copy(dst, r.Draws.RawRowView(i))
	for _, j := range r.Unseen {
		if dst[j] = math.NaN(); r.guess != nil {
			dst[j] = r.guess[j]
		}
	}
}

// openEnded is a posterior under that rule. A sampled one's intervals also reach the estimate, which is exactly 0 where nothing was found.
type openEnded struct {
	Posterior
	draws    *Draws
	estimate []float64
	unseen   []int
	signed   bool
}

// split returns the weights of the seen unknowns, and the sum over the others.
func (o openEnded) split(weights []float64) (seen []float64, assumed float64) {
	seen = slices.Clone(weights)
	for _, j := range o.unseen {
		seen[j], assumed = 0, assumed+weights[j]*o.estimate[j]
	}
	return seen, assumed
}

func (o openEnded) sums(weights []float64) []float64 {
	seen, assumed := o.split(weights)
	sums := o.draws.Sums(seen)
	floats.AddConst(assumed, sums)
	return sums
}

func (o openEnded) Interval(weights []float64, level float64) (lower, upper float64) {
	if !answerable(level, len(o.estimate), weights) {
		return math.NaN(), math.NaN()
	}
	if seen, _ := o.split(weights); floats.Norm(seen, 1) == 0 {
		for _, w := range weights {
			if w > 0 || w < 0 && o.signed {
				upper = math.Inf(1)
			}
			if w < 0 || w > 0 && o.signed {
				lower = math.Inf(-1)
			}
		}
		return lower, upper
	}
	if o.draws == nil {
		return o.Posterior.Interval(weights, level)
	}
	lower, upper = central(o.sums(weights), level)
	estimate := floats.Dot(weights, o.estimate)
	return min(lower, estimate), max(upper, estimate)
}

func (o openEnded) Quotient(numerator, denominator []float64, level float64) (lower, upper float64) {
	switch {
	case !answerable(level, len(o.estimate), numerator, denominator):
		return math.NaN(), math.NaN()
	case o.draws == nil:
		return o.Posterior.Quotient(numerator, denominator, level)
	}
	return centralQuotient(o.sums(numerator), o.sums(denominator), level)
}

func (o openEnded) Marginals(level float64) (lower, upper []float64) {
	if !answerable(level, 0) {
		return nil, nil
	}
	lower, upper = o.Posterior.Marginals(level)
	for j := 0; o.draws != nil && j < len(lower); j++ {
		lower[j], upper[j] = min(lower[j], o.estimate[j]), max(upper[j], o.estimate[j])
	}
	for _, j := range o.unseen {
		if lower[j], upper[j] = 0, math.Inf(1); o.signed {
			lower[j] = math.Inf(-1)
		}
	}
	return lower, upper
}

func answerable(level float64, unknowns int, weights ...[]float64) bool {
	return 0 < level && level < 1 && !slices.ContainsFunc(weights, func(w []float64) bool { return len(w) != unknowns })
}
