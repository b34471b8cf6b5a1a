package retrodict

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/internal/kernel/dense"
)

// explain adds to a method's result what is the same for every method: the fit, and what the readings cannot show.
func (s survey) explain(p *Problem, r *Result) error {
	if slices.ContainsFunc(r.X, notFinite) {
		return fmt.Errorf("%s broke down on this problem and gave no finite estimate: try another method", r.Method)
	}
	if r.Fitted == nil {
		r.Fitted = make([]float64, len(p.Y))
		p.Op().Apply(r.Fitted, r.X)
		dense.Axpy(r.Fitted, 1, r.Background)
	}
	if p.M == nil {
		return nil
	}
	r.Unexplained = s.unexplained(p, r.Background)
	if r.Visibility == nil {
		noise := floats.Distance(p.Y, r.Fitted, 2) / math.Sqrt(float64(len(p.Y)))
		signal := make([]float64, len(r.X))
		for j, square := range s.columnSquares {
			if square > 0 {
				signal[j] = math.Sqrt(square) / noise
			}
		}
		r.Visibility = p.Layout().Visibility(signal, r.X)
	}
	r.Unseen = nil
	for j, seen := range r.Visibility {
		if seen < Noticed {
			assumed := math.NaN()
			if p.FirstGuess != nil {
				assumed = p.FirstGuess[j]
			}
			r.Unseen, r.assumed = append(r.Unseen, j), append(r.assumed, assumed)
		}
	}
	if r.Posterior != nil && len(r.Unseen) > 0 {
		r.Posterior = openEnded{r.Posterior, r.Unseen, p.AllowNegative}
	}
	return nil
}

// unexplained lists the readings in empty rows that exceed their detection limit, three times their sigma, and
// five times the noise. Readings in empty rows are noise or background by definition, so their scatter measures it.
func (s survey) unexplained(p *Problem, background []float64) []int {
	var rows []int
	var excess []float64
	entry := func(values []float64, i int) float64 {
		if len(values) == 0 {
			return 0
		}
		return values[i]
	}
	for i, empty := range s.emptyRow {
		if empty {
			rows, excess = append(rows, i), append(excess, p.Y[i]-entry(background, i))
		}
	}
	// The upper quartile works whether or not negative readings were cut to zero. It means nothing where detections
	// may fill a quarter of the rows: when there are few, or when they are all above zero.
	const fewRows, quartile = 20, 0.6745
	noise := 0.0
	if sorted := slices.Sorted(slices.Values(excess)); len(sorted) >= fewRows && sorted[len(sorted)*2/5] <= 0 {
		noise = max(0, sorted[len(sorted)*3/4]) / quartile
	}
	var found []int
	for k, i := range rows {
		if excess[k] > max(5*noise, 3*entry(p.Details.Sigma, i)) && p.Y[i] >= entry(p.Details.Limit, i) {
			found = append(found, i)
		}
	}
	return found
}

// Visibility returns [Result.Visibility] from an estimate x and the signal-to-noise ratio that one unit of each
// unknown would give. Species tied by ratios are seen together. Where little or nothing was released,
// the typical step is taken as one that would show plainly, at ten times [Noticed], where the view is best.
func (l Layout) Visibility(signal, x []float64) []float64 {
	visibility, family := make([]float64, len(x)), l.Families()
	for species := range l.Species {
		// Steps count by what they add to the readings, so that a wild value in a dark step has no say.
		var sum, weights, best float64
		for step := range l.Steps {
			j := l.Index(species, step)
			best = max(best, signal[j])
			weight := min(signal[j]*math.Abs(x[j]), largestEntry)
			if weight > 0 {
				sum, weights = sum+weight*math.Abs(x[j]), weights+weight
			}
		}
		typical := 10 * Noticed / min(best, largestEntry)
		if weights > 0 {
			typical = max(typical, sum/weights)
		}
		for step := range l.Steps {
			if own := signal[l.Index(species, step)]; own > 0 {
				root := l.Index(family[species], step)
				visibility[root] = math.Hypot(visibility[root], own*typical)
			}
		}
	}
	for species, root := range family {
		for step := range l.Steps {
			visibility[l.Index(species, step)] = visibility[l.Index(root, step)]
		}
	}
	return visibility
}

// openEnded keeps a prior from passing for knowledge about unknowns that no reading sees.
type openEnded struct {
	Posterior
	unseen []int
	signed bool
}

// Interval has no end on the side that unseen unknowns could add to, when the sum has no others.
func (o openEnded) Interval(weights []float64, level float64) (lower, upper float64) {
	seen := slices.Clone(weights)
	for _, j := range o.unseen {
		seen[j] = 0
	}
	if floats.Norm(seen, 1) > 0 {
		return o.Posterior.Interval(weights, level)
	}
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

func (o openEnded) Marginals(level float64) (lower, upper []float64) {
	lower, upper = o.Posterior.Marginals(level)
	for _, j := range o.unseen {
		lower[j], upper[j] = 0, math.Inf(1)
		if o.signed {
			lower[j] = math.Inf(-1)
		}
	}
	return lower, upper
}
