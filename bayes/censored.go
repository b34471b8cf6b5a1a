package bayes

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/truncnorm"
)

// censoredRow is a reading that is known only to lie in a range, in the user's units.
type censoredRow struct {
	index     int
	low, high float64
}

func censoredRows(d dataset.Details) (rows []censoredRow) {
	for i, limit := range d.Limit {
		if side := d.Side(i); side > 0 {
			rows = append(rows, censoredRow{i, math.Inf(-1), limit})
		} else if side < 0 {
			rows = append(rows, censoredRow{i, limit, math.Inf(1)})
		}
	}
	return rows
}

// standIns replace each censored reading by a plain one, by expectation propagation: its value and its weight are
// those that move the posterior as the bound does. A bound that holds with room to spare gets no weight.
type standIns struct {
	ctx     context.Context
	problem *scaledProblem
	// fullScale is the scale of each row at its whole weight.
	fullScale []float64
	// weight is the share of the noise's precision that each stand-in has, and count how much of a reading it is to the noise.
	weight, count []float64
	// every is the most steps between renewals, which cost a pass over M. Age counts the steps since the last.
	every, age int
	renewals   int
}

// newStandIns returns nil for a problem without censored readings.
func newStandIns(ctx context.Context, problem *scaledProblem) *standIns {
	if len(problem.censored) == 0 {
		return nil
	}
	ones := slices.Repeat([]float64{1}, len(problem.censored))
	return &standIns{ctx: ctx, problem: problem, fullScale: slices.Clone(problem.rowScale), weight: ones, count: slices.Clone(ones),
		every: max(1, len(problem.y)/len(problem.diagonal))}
}

// readings returns how many readings the noise is learned from.
func (s *standIns) readings(rows int) float64 {
	if s == nil {
		return float64(rows)
	}
	return float64(rows-len(s.count)) + floats.Sum(s.count)
}

// isDue reports whether to renew before the next step. Early steps move the most, so they wait the least.
func (s *standIns) isDue() bool { return s != nil && s.age >= min(s.every, 1+s.renewals/4) }

// renew matches the stand-ins to the loop's last step, which used the given precision of the noise.
func (s *standIns) renew(l *loop, noise float64) error {
	p, damping := s.problem, siteDamping
	if s.renewals == 0 {
		damping = 1 // the first stand-ins were no more than a start
	}
	s.age, s.renewals = 0, s.renewals+1
	buffer, shrunk := make([]float64, len(l.mean)), make([]float64, len(l.mean))
	for k, c := range p.censored {
		if err := s.ctx.Err(); err != nil {
			return err
		}
		// All is in deviations of this reading's noise.
		row, scale := p.m.RowBlock(buffer, c.index, c.index+1), s.fullScale[c.index]*math.Sqrt(noise)
		mean := scale * p.unit * floats.Dot(row, l.mean)
		floats.Scale(scale*p.unit, floats.MulTo(shrunk, row, l.shrink))
		variance, old, oldValue := max(0, l.gaussian.quadratic(shrunk)), s.weight[k], scale*p.y[c.index]

		// What the other readings say of this one, and how its range then pulls and narrows that.
		others := max(1-old*variance, 1e-9)
		mean, variance = (mean-old*variance*oldValue)/others, variance/others
		spread := 1 + variance
		cutMean, cutVariance := truncnorm.Dist{Mu: mean, Sigma: math.Sqrt(spread), Low: scale * c.low, High: scale * c.high}.Moments()
		pull, narrowing := (cutMean-mean)/spread, (1-cutVariance/spread)/spread
		weight, value, count := 0.0, mean, 0.0
		if narrowing*spread > 1e-12 {
			weight, value = narrowing/(1-narrowing*variance), mean+pull/narrowing
			// With this count, the noise settles where it would on the reading's own expected error.
			count = 1 + (pull*pull-narrowing)*(1/weight-1)
		}
		if s.weight[k] = old + damping*(weight-old); s.weight[k] > 0 {
			p.y[c.index] = (oldValue + damping*weight/s.weight[k]*(value-oldValue)) / scale
		}
		s.count[k] += damping * (count - s.count[k])
		p.rowScale[c.index] = s.fullScale[c.index] * math.Sqrt(s.weight[k])
	}
	return p.rebuild(s.ctx)
}

// drawCensored draws the censored readings given x and the precision of the noise, for a sampler.
func (s *scaledProblem) drawCensored(x []float64, noise float64, rng *rand.Rand) {
	if len(s.censored) == 0 {
		return
	}
	s.m.Apply(s.residual, x)
	for _, c := range s.censored {
		deviation := 1 / (s.rowScale[c.index] * math.Sqrt(noise))
		s.y[c.index] = truncnorm.Dist{Mu: s.unit * s.residual[c.index], Sigma: deviation, Low: c.low, High: c.high}.Rand(rng)
	}
	clear(s.anchor)
	s.anchorMisfit = 0
	for i, scale := range s.rowScale {
		s.residual[i] = s.unit * scale * scale * s.y[i]
		s.anchorMisfit += math.Pow(scale*s.y[i], 2)
	}
	s.m.Adjoint(s.rhs, s.residual)
	copy(s.anchorSlope, s.rhs)
}
