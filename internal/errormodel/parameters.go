package errormodel

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict/internal/ablation"
	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/parallel"
)

// An error is a sum of independent parts, each proportional to one shape: a constant, the signal, its square root,
// and its change under a delay. A reading's own error has the first three; the shared error has all four, and its
// correlation between two readings is 1/(1 + d²), with d their distance in learned lengths of space and of time.
const (
	floor = iota
	proportional
	root
	delay
	shapeCount

	ownCount       = delay
	decayCount     = 2
	firstDecay     = ownCount + shapeCount
	parameterCount = firstDecay + decayCount

	// leastVariance keeps an exact fit finite: no reading is better than 1e-7 of a large one.
	leastVariance = 1e-14
	// mostScored is the number of readings that the parameters are fitted to, which is plenty for nine.
	mostScored = 2048
)

// parameters holds the logarithms of the fields of sizes, in their order.
type parameters [parameterCount]float64

type sizes struct {
	own    [ownCount]float64   // variances
	shared [shapeCount]float64 // variances
	decay  [decayCount]float64 // 1/length, in space and in time
}

func (p *parameters) sizes() (s sizes) {
	for k := range s.own {
		s.own[k] = math.Exp(p[k])
	}
	for k := range s.shared {
		s.shared[k] = math.Exp(p[ownCount+k])
	}
	for k := range s.decay {
		s.decay[k] = math.Exp(p[firstDecay+k] / 2)
	}
	return s
}

func (s *sizes) ownVariance(r *reading) float64 {
	return r.Known + leastVariance + s.own[0] + s.own[1]*r.shape[1]*r.shape[1] + s.own[2]*r.shape[2]*r.shape[2]
}

func (s *sizes) sharedVariance(r *reading) float64 {
	return s.shared[0] + s.shared[1]*r.shape[1]*r.shape[1] + s.shared[2]*r.shape[2]*r.shape[2] + s.shared[3]*r.shape[3]*r.shape[3]
}

func (s *sizes) variance(r *reading) float64 { return s.ownVariance(r) + s.sharedVariance(r) }

// transport is the transport model's error in the plume, as a share of the signal: the shared error, and as much of the
// readings' own as is too large for an instrument's.
func (s *sizes) transport() float64 {
	return math.Sqrt(s.shared[proportional] + s.shared[root] + s.shared[delay] + beyondInstruments(s.own[proportional]+s.own[root]))
}

// beyondInstruments returns the part of a relative variance that comes from a misplaced plume: next to none of a
// small one, and nearly all once the error exceeds half the signal.
func beyondInstruments(variance float64) float64 {
	return variance * math.Pow(variance/(variance+0.25), 2)
}

// What is typical before any reading.
const (
	// typicalError is each part that grows with the signal, as a share of it. The five add up to a fifth.
	typicalError = 0.1
	// typicalFloor is the noise as a share of the signal in the plume, where no detection limit tells it.
	typicalFloor = 0.03
	// typicalLength is that of the correlation, in deviations of the network's extent.
	typicalLength = 0.5
	// typicalRange is the deviation of the logarithm of each variance: a factor of e in an error.
	typicalRange = 2.0
	// freedom is the degrees of freedom of Student's tails: the usual choice for robust fits.
	freedom = 4.0
	// tailVariance is the variance of that distribution, over the square of its scale.
	tailVariance = freedom / (freedom - 2)
	// nothing is the logarithm of a variance that is absent.
	nothing = -100
)

// startingParameters weigh the first fit: a tenth of a large reading, and a third of each reading itself.
func startingParameters() parameters {
	return parameters{math.Log(0.01), math.Log(0.1), nothing, nothing, nothing, nothing, nothing}
}

// typicalParameters is the centre of the prior. Where readings state their sigma, more error than that is not typical.
// Where the residuals are far smaller than typical, so are all parts: the more so, the more readings the fit has left spare.
func (k *kind) typicalParameters(omitted ablation.Part, spare float64) (p parameters) {
	var beside [shapeCount]float64 // mean square of each shape over the stated sigma
	stated, s := 0.0, k.sizes()
	for i := range k.readings {
		if r := &k.readings[i]; r.Known > 0 {
			stated++
			for c, v := range r.shape {
				beside[c] += v * v / r.Known
			}
		}
	}
	for c := range shapeCount {
		size := math.Hypot(typicalError, hiddenShare*s.transport()) // a large error of one shape makes the others likelier
		if c == floor {
			if size = k.Limit / LimitDeviations; size == 0 {
				size = typicalFloor * min(max(k.typical, typicalFloor), 1)
			}
		}
		if c == root && k.typical > 0 { // typical where most readings are, and not at the peak
			size *= math.Sqrt(min(1, k.commonSignal()/k.typical))
		}
		if beside[c] > 0 {
			size = min(size, 2*typicalError*math.Sqrt(stated/beside[c]))
		}
		if p[ownCount+c] = 2 * math.Log(size); c < ownCount {
			p[c] = p[ownCount+c]
		}
	}
	p[ownCount+floor] += math.Log(typicalError) // noise is mostly an instrument's own
	typical, squares, count := p.sizes(), leastVariance, 0.0
	for i := range k.readings {
		if r := &k.readings[i]; !r.Censored() {
			squares, count = squares+r.residual()*r.residual()/typical.variance(r), count+1
		}
	}
	if left := count - (1-spare)*float64(len(k.readings)); left > 0 && squares < left {
		for c := range firstDecay {
			if k.Limit == 0 || c != floor {
				p[c] += math.Log(squares/left) * left / (left + freedom/2)
			}
		}
	}
	for c := ownCount; omitted == ablation.SharedError && c < firstDecay; c++ {
		p[c] = math.Log(leastVariance)
	}
	p[firstDecay], p[firstDecay+1] = -2*math.Log(typicalLength), -2*math.Log(typicalLength)
	return p
}

// addPrior adds the slope and the curvature of the log prior: Student's for each variance, and normal for each length.
func (k *kind) addPrior(total *score, centre parameters) {
	for c := range firstDecay {
		gap := k.parameters[c] - centre[c]
		weight := (freedom + 1) / (freedom*typicalRange*typicalRange + gap*gap)
		total.gradient[c] -= weight * gap
		total.information[c][c] += weight
	}
	for c := firstDecay; c < parameterCount; c++ {
		total.gradient[c] -= k.parameters[c] - centre[c]
		total.information[c][c]++
	}
}

// improve takes one step of Fisher scoring on the restricted likelihood, and returns how far that moved the variances.
func (m *Model) improve(k *kind, fit *referenceFit) (change float64) {
	before := k.sizes()
	// Half of the batches take the strongest readings, and the rest are spread over the others.
	const strongest = mostScored / 2
	count := len(k.readings)
	scores := make([]score, (min(count, mostScored)+dense.LaneCount-1)/dense.LaneCount)
	parallel.For(len(scores), func(_, part int) {
		first, stride := part*dense.LaneCount, 1
		if first >= strongest {
			stride = (count - 1) / strongest
			first = strongest + (first-strongest)*stride
		}
		if first >= count {
			return
		}
		b := batches.Get().(*batch)
		defer batches.Put(b)
		b.factor(k, &before, first, stride, min(dense.LaneCount, (count-first+stride-1)/stride), true)
		b.expect(m, fit)
		scores[part] = b.score(&before)
	})
	scores = append(scores, score{})
	k.addPrior(&scores[len(scores)-1], k.typicalParameters(m.omitted, 1-float64(len(fit.free)-len(m.nuisance.variance))/float64(len(m.all))))
	gradient, information := mat.NewVecDense(parameterCount, nil), mat.NewSymDense(parameterCount, nil)
	for c := range parameterCount {
		for _, part := range scores {
			gradient.SetVec(c, gradient.AtVec(c)+part.gradient[c])
			for other := range c + 1 {
				information.SetSym(c, other, information.At(c, other)+part.information[c][other])
			}
		}
	}
	var cholesky mat.Cholesky
	var covariance mat.SymDense
	if !cholesky.Factorize(information) || cholesky.InverseTo(&covariance) != nil {
		return 0
	}
	// Parts that look alike would trade places in an undamped step.
	for c := range parameterCount {
		mat.Row(k.uncertainty[c][:], c, &covariance)
		information.SetSym(c, c, 1.02*information.At(c, c)+0.2)
	}
	var step mat.VecDense
	if !cholesky.Factorize(information) || cholesky.SolveVecTo(&step, gradient) != nil {
		return 0
	}
	for c := range k.parameters {
		if move := step.AtVec(c); m.omitted == ablation.SharedError && c >= ownCount {
			continue
		} else if c < firstDecay {
			// The step is nearly exact in the variance itself.
			k.parameters[c] = max(k.parameters[c]+math.Log(min(max(1+move, 0.05), 100)), math.Log(leastVariance))
		} else {
			k.parameters[c] += min(max(move, -1), 1)
		}
	}
	after := k.sizes()
	for i := range k.readings {
		r := &k.readings[i]
		change += math.Abs(math.Log((after.variance(r) + r.censoring) / (before.variance(r) + r.censoring)))
	}
	return change / float64(count)
}
