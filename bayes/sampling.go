package bayes

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"golang.org/x/sys/cpu"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/parallel"
)

// chain is a Markov chain over x.
type chain interface {
	// Sweep moves on and returns the new draw, which is valid until the next call.
	Sweep() []float64
}

// newSource gives a chain's random numbers a cache line of their own, since chains run on different cores.
func newSource(seed, stream uint64) *rand.PCG {
	padded := &struct {
		rand.PCG
		_ cpu.CacheLinePad
	}{PCG: *rand.NewPCG(seed, stream)}
	return &padded.PCG
}

const (
	chainCount = 4
	// defaultDisagreement is the default tolerance on R̂ − 1. It asks for about 80 independent draws.
	defaultDisagreement = 0.05
	// Chains that differ by less than this share of a quantity agree, however sure of it each is.
	negligibleShare = 1e-3
)

// sampling runs chains side by side until they agree.
type sampling struct {
	chains   []chain
	unknowns retrodict.Unknowns
	// weights say how much each unknown matters to the diagnostics; 0 leaves it out.
	weights []float64
	// common is a relative error that the intervals will hold besides the draws' own.
	common float64

	draws  retrodict.Draws // chain after chain
	sweeps int             // of each chain
	rhat   float64
}

// collect takes count draws from each chain, thin sweeps apart, into its part of dst from the given draw on.
func (s *sampling) collect(ctx context.Context, dst retrodict.Draws, from, count, thin int) error {
	parallel.For(len(s.chains), func(_, c int) {
		for k := 0; k < count*thin && ctx.Err() == nil; k++ {
			if x := s.chains[c].Sweep(); (k+1)%thin == 0 {
				copy(dst.RawRowView(c*dst.RawMatrix().Rows/len(s.chains)+from+k/thin), x)
			}
		}
	})
	s.sweeps += count * thin
	return ctx.Err()
}

// take returns count successive draws of each chain.
func (s *sampling) take(ctx context.Context, count int) (retrodict.Draws, error) {
	d := newDraws(count*len(s.chains), s.unknowns.Len())
	return d, s.collect(ctx, d, 0, count, 1)
}

// run keeps count draws a chain. While the chains disagree it doubles their length, and keeps every other draw.
func (s *sampling) run(ctx context.Context, count, limit int, settings retrodict.Settings) (converged bool, err error) {
	limit = cmp.Or(settings.MaxIterations, limit)
	count = max(1, min(count, limit-s.sweeps))
	if s.draws, err = s.take(ctx, count); err != nil {
		return false, err
	}
	for thin := 2; ; thin *= 2 {
		var strict float64
		s.rhat, strict = s.disagreement()
		allowed := 1 + cmp.Or(settings.Tolerance, defaultDisagreement)
		converged = s.rhat <= allowed
		settings.Report(1 - 1/float64(thin))
		fresh := min(count/2, (limit-s.sweeps)/thin)
		if (strict <= allowed && !settings.FixedIterations) || fresh <= 0 {
			break
		}
		for c := range s.chains {
			for k := range count - fresh {
				copy(s.draws.RawRowView(c*count+k), s.draws.RawRowView(c*count+min(2*k+1, k+fresh)))
			}
		}
		if err := s.collect(ctx, s.draws, count-fresh, fresh, thin); err != nil {
			return false, err
		}
	}
	if rest := limit - s.sweeps; settings.FixedIterations && rest > 0 {
		err = s.collect(ctx, s.draws, count-1, 1, rest)
	}
	return converged, err
}

// disagreement returns the largest split R̂ over the species' totals and profiles. A profile's pools the variances of its steps,
// and counts half, since single steps are far less sure than totals anyway.
// The strict form also asks for precise totals, which is worth more sweeps but is no condition of convergence.
func (s *sampling) disagreement() (rhat, strict float64) {
	if s.draws.RawMatrix().Rows < 4*len(s.chains) {
		return math.Inf(1), math.Inf(1)
	}
	worst, roughest, column := 0.0, 0.0, make([]float64, s.draws.RawMatrix().Rows)
	for species := range s.unknowns.Species() {
		var between, within float64
		total := make([]float64, s.draws.RawMatrix().Rows)
		for _, j := range s.unknowns.Columns(dataset.Species, species) {
			if weight := s.weights[j]; weight > 0 {
				floats.Add(total, mat.Col(column, j, s.draws.Dense))
				b, w := s.variances(column)
				between, within = between+weight*weight*b, within+weight*weight*w
			}
		}
		// A total that is known only roughly needs more than agreement, for another seed to give the same one: at the
		// default tolerance, a standard error of 1.4% of it, or of a twenty-fifth of its deviation.
		b, w := s.variances(clipTails(total))
		if b > 0 {
			worst, roughest = max(worst, b/w), max(roughest, b/max(math.Pow(stat.Mean(total, nil), 2)/64, w/8))
		}
		if between > 0 {
			worst = max(worst, between/within/2)
		}
	}
	return math.Sqrt(1 + worst), math.Sqrt(1 + max(worst, roughest))
}

// variances returns the variance between the halves of all chains, and that within them.
func (s *sampling) variances(values []float64) (between, within float64) {
	var means [2 * chainCount]float64
	for k := range means {
		mean, variance := stat.MeanVariance(values[k*len(values)/len(means):(k+1)*len(values)/len(means)], nil)
		means[k], within = mean, within+variance/float64(len(means))
	}
	mean, between := stat.MeanVariance(means[:], nil)
	return between, within + mean*mean*(s.common*s.common+negligibleShare*negligibleShare)
}

// traces returns the total along each chain.
func (s *sampling) traces() (traces []retrodict.Trace) {
	counted := make([]float64, len(s.weights))
	for j, weight := range s.weights {
		if weight > 0 {
			counted[j] = 1
		}
	}
	for totals := range slices.Chunk(s.draws.Sums(counted), s.draws.RawMatrix().Rows/len(s.chains)) {
		traces = append(traces, retrodict.Trace{Name: "total", Values: totals})
	}
	return traces
}
