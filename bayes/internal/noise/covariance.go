package noise

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/parallel"
)

// An error is a sum of independent parts, each proportional to one shape: a constant, the signal, its square root,
// and its change under a delay. A reading's own error has the first three; the shared error has all four, and its
// correlation between two readings is 1/(1 + d²), with d their distance in learned lengths of space and of time.
const (
	shapeCount     = 4
	ownCount       = 3
	decayCount     = 2
	firstDecay     = ownCount + shapeCount
	parameterCount = firstDecay + decayCount

	// leastVariance keeps an exact fit finite: no reading is better than 1e-5 of a large one.
	leastVariance = 1e-10
	// mostScored is the number of readings that the parameters are fitted to, which is plenty for nine.
	mostScored = 2048
)

// The lengths lie between 2.7 and 1/7 of the network's own deviation. A longer one cannot be told from a
// common factor, nor a shorter one from the readings' own errors.
const leastDecay, mostDecay = -2, 4

// covariance holds the logarithms of the fields of sizes, in their order.
type covariance [parameterCount]float64

// uniform returns one variance for all readings, and nothing shared.
func uniform(variance float64) covariance {
	const nothing = -100
	return covariance{math.Log(variance + leastVariance), nothing, nothing, nothing, nothing, nothing, nothing, 2, 2}
}

// meanOf averages a quantity over the sound readings.
func (m *Model) meanOf(quantity func(*reading) float64) float64 {
	var sum, count float64
	for k := range m.readings {
		if r := &m.readings[k]; !r.faulty {
			sum, count = sum+quantity(r), count+1
		}
	}
	return sum / max(count, 1)
}

// fitPlain fits one variance. Readings under a limit are drawn with the present one, so many of them need many passes.
func (m *Model) fitPlain(absorbed float64) {
	if m.limited == len(m.readings) {
		return
	}
	for range min(len(m.readings)/(len(m.readings)-m.limited), 30) {
		s := m.covariance.sizes()
		m.setResiduals(&s, 0)
		m.covariance = m.plainCovariance(absorbed)
	}
}

// plainCovariance is the uniform one that fits the residuals, beyond their given sigmas. It counts only the readings
// that x has not absorbed, and the present variance as a part of one more. With none to spare, that variance stands.
func (m *Model) plainCovariance(absorbed float64) covariance {
	variance, count := math.Exp(m.covariance[0]), float64(len(m.readings))
	const remembered = 0.25
	spare := count - absorbed
	if spare < 1 {
		return m.covariance
	}
	weight := func(r *reading) float64 { return 1 / ((variance + r.known) * (variance + r.known)) }
	excess := m.meanOf(func(r *reading) float64 { return weight(r) * (count*r.residual*r.residual - spare*r.known) }) / m.meanOf(weight)
	excess = (excess + remembered*variance) / (spare + remembered)
	if least := 1e-3 * math.Sqrt(1/m.meanOf(weight)); !(excess > least) {
		return uniform(min(least, variance))
	}
	return uniform(excess)
}

// freedCovariance shares out a uniform variance among all the parts.
func (m *Model) freedCovariance() covariance {
	c := m.covariance
	for k := range firstDecay {
		shape := k
		if k >= ownCount {
			shape -= ownCount
		}
		size := m.meanOf(func(r *reading) float64 { return r.shape[shape] * r.shape[shape] })
		c[k] = m.covariance[0] - math.Log(firstDecay*(size+leastVariance))
	}
	return c
}

type sizes struct {
	own    [ownCount]float64   // variances
	shared [shapeCount]float64 // variances
	decay  [decayCount]float64 // 1/length, in space and in time
}

func (c *covariance) sizes() (s sizes) {
	for k := range s.own {
		s.own[k] = math.Exp(c[k])
	}
	for k := range s.shared {
		s.shared[k] = math.Exp(c[ownCount+k])
	}
	for k := range s.decay {
		s.decay[k] = math.Exp(c[firstDecay+k] / 2)
	}
	return s
}

func (s *sizes) ownVariance(r *reading) float64 {
	return r.known + leastVariance + s.own[0] + s.own[1]*r.shape[1]*r.shape[1] + s.own[2]*r.shape[2]*r.shape[2]
}

func (s *sizes) sharedVariance(r *reading) float64 {
	return s.shared[0] + s.shared[1]*r.shape[1]*r.shape[1] + s.shared[2]*r.shape[2]*r.shape[2] + s.shared[3]*r.shape[3]*r.shape[3]
}

func (s *sizes) variance(r *reading) float64 { return s.ownVariance(r) + s.sharedVariance(r) }

// stretched measures a place in the learned lengths.
func (s *sizes) stretched(p *point) point {
	return point{p[0] * s.decay[0], p[1] * s.decay[0], p[2] * s.decay[0], p[timeAxis] * s.decay[1]}
}

// improve takes one step of Fisher scoring on the likelihood of the residuals.
func (m *Model) improve() {
	s := m.covariance.sizes()
	// Half of the batches take the strongest readings, and the rest are spread over the others.
	const strongest = mostScored / 2
	total := len(m.readings)
	scores := make([]score, (min(total, mostScored)+dense.LaneCount-1)/dense.LaneCount)
	parallel.For(len(scores), func(_, k int) {
		first, stride := k*dense.LaneCount, 1
		if first >= strongest {
			stride = (total - 1) / strongest
			first = strongest + (first-strongest)*stride
		}
		if first >= total {
			return
		}
		b := batches.Get().(*batch)
		defer batches.Put(b)
		b.factor(m, &s, first, stride, min(dense.LaneCount, (total-first+stride-1)/stride), false)
		scores[k] = b.score(&s)
	})
	gradient, information := mat.NewVecDense(parameterCount, nil), mat.NewSymDense(parameterCount, nil)
	for k := range parameterCount {
		for _, part := range scores {
			gradient.SetVec(k, gradient.AtVec(k)+part.gradient[k])
			for l := range k + 1 {
				information.SetSym(k, l, information.At(k, l)+part.information[k][l])
			}
		}
		// Damping, worth one reading, holds still what the residuals say nothing about.
		information.SetSym(k, k, 1.02*information.At(k, k)+0.5)
	}
	var cholesky mat.Cholesky
	var step mat.VecDense
	if !cholesky.Factorize(information) || cholesky.SolveVecTo(&step, gradient) != nil {
		return
	}
	for k := range m.covariance {
		if change := step.AtVec(k); k < firstDecay {
			m.covariance[k] += math.Log(max(1+change, 0.1)) // the step is nearly exact in the variance itself
		} else {
			m.covariance[k] = min(max(m.covariance[k]+min(max(change, -1), 1), leastDecay), mostDecay)
		}
	}
}
