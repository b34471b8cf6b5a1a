package flux

import (
	"cmp"
	"math"
	"slices"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/order"
	"github.com/retrodict/retrodict/internal/parallel"
	"github.com/retrodict/retrodict/truncnorm"
)

// Errors are normal up to outlying deviations, and fall off as a power beyond. From faulty deviations on, a reading is reported.
const outlying, faulty = 3, 6

// The medians and logarithmic deviations of the errors' priors. The floor is a share of its kind's scale.
const (
	typicalFloor, floorSpread       = 0.1, 1.5
	typicalRelative, relativeSpread = 0.25, 1
	smallestError                   = 1e-3
)

// kind holds the errors of the readings that measured the same thing.
type kind struct {
	rows []int
	// suffix tells its learned values from those of other kinds.
	suffix string
	// zero is where the readings start from, with a background, and scale how far a large one lies from there.
	zero, scale float64
	// sizes are the logarithms of the floor, over scale, and of the share of the signal.
	sizes [2]float64
}

// errorModel gives a reading the variance sigma² + floor² + (share·signal)², and correlates it with its neighbours'.
type errorModel struct {
	value, sigma []float64
	// side is −1 for a reading that lies below its value, +1 for one above, and 0 for a measured one.
	side   []float64
	kinds  []kind
	shared *sharedErrors

	// The likelihood is normal about target. Its deviation is that of the errors, widened for outliers and bounds.
	deviation, target, widened []float64
	excess                     []float64 // of each residual, in deviations
}

func newErrorModel(p *retrodict.Problem) *errorModel {
	count, d := len(p.Y), p.Details
	e := &errorModel{value: slices.Clone(p.Y)}
	for _, values := range []*[]float64{&e.sigma, &e.side, &e.deviation, &e.target, &e.widened, &e.excess} {
		*values = make([]float64, count)
	}
	copy(e.sigma, d.Sigma)
	kinds, kindOf := d.Kinds(count)
	e.kinds = make([]kind, len(kinds))
	for i, k := range kindOf {
		e.kinds[k].rows = append(e.kinds[k].rows, i)
		if d.Below != nil && d.Below[i] {
			e.value[i], e.side[i] = d.Limit[i], -1
		} else if d.Above != nil && d.Above[i] {
			e.value[i], e.side[i] = d.Limit[i], 1
		}
	}
	for k := range e.kinds {
		if e.kinds[k].measure(e.value, e.sigma, p.Background); len(kinds) > 1 {
			e.kinds[k].suffix = " " + cmp.Or(kinds[k].Label(), "other")
		}
	}
	e.shared = newSharedErrors(d, kindOf, e.side)
	return e
}

func (k *kind) measure(value, sigma []float64, background bool) {
	k.sizes = [2]float64{math.Log(typicalFloor), math.Log(typicalRelative)}
	var values, sizes []float64
	for _, i := range k.rows {
		values = append(values, value[i])
	}
	if background {
		k.zero = order.Quantile(values, 0.1)
	}
	for _, i := range k.rows {
		if size := max(math.Abs(value[i]-k.zero), sigma[i]); size > 0 {
			sizes = append(sizes, size)
		}
	}
	switch {
	case len(sizes) > 0:
		k.scale = order.Quantile(sizes, 0.75)
	case k.zero != 0:
		k.scale = smallestError * math.Abs(k.zero)
	default:
		k.scale = 1 // readings that are all zero have no unit
	}
}

// scales returns each reading's scale, and the sum of the readings' signals in those units, with wild ones cut short.
func (e *errorModel) scales(signed bool) (scales []float64, signal float64) {
	const wild = 10
	scales = make([]float64, len(e.value))
	for _, k := range e.kinds {
		for _, i := range k.rows {
			scales[i] = k.scale
			size := (e.value[i] - k.zero) / k.scale
			if signed {
				size = math.Abs(size)
			}
			if e.side[i] < 0 {
				size /= 2
			}
			signal += max(-wild, min(size, wild))
		}
	}
	// A sum that noise could give says only that the signal is no larger.
	return scales, max(signal, typicalFloor*math.Sqrt(float64(len(scales))))
}

func (k *kind) floor() float64    { return k.scale * math.Exp(k.sizes[0]) }
func (k *kind) relative() float64 { return math.Exp(k.sizes[1]) }

// common returns the deviation of the logarithm of a factor on all of M, such as a wrong mixing height gives. No reading can reveal it,
// but a model that is wrong in pattern is wrong in size too. It is half of f/(1 + f), for a shared error of f times the signal.
func (e *errorModel) common() float64 {
	least := slices.MinFunc(e.kinds, func(a, b kind) int { return cmp.Compare(a.relative(), b.relative()) })
	shared := least.relative() * math.Sqrt(e.shared.share())
	return shared / (1 + shared) / 2
}

// approximate sets the normal likelihood that matches the true one about the modelled readings, of which signal is the flux's part.
func (e *errorModel) approximate(signal, modelled []float64) {
	for _, k := range e.kinds {
		floor, relative := k.floor(), k.relative()
		for _, i := range k.rows {
			sd := math.Hypot(e.sigma[i], math.Hypot(floor, relative*signal[i]))
			z := (e.value[i] - modelled[i]) / sd
			e.deviation[i], e.target[i], e.widened[i], e.excess[i] = sd, e.value[i], sd, math.Abs(z)
			if side := e.side[i]; side != 0 {
				// The slope and the curvature of the probability of lying beyond the bound.
				const clear = 5
				mean, variance := truncnorm.Dist{Sigma: 1, Low: max(side*z, -clear), High: math.Inf(1)}.Moments()
				e.target[i], e.widened[i] = modelled[i]+side*sd*mean/(1-variance), sd/math.Sqrt(1-variance)
				e.excess[i] = max(0, side*z)
			}
			e.widened[i] *= max(1, e.excess[i]/outlying)
			e.shared.ordinary[i] = sd / e.widened[i]
		}
	}
	e.shared.factor()
}

// learn moves the errors' parameters toward those that explain best the rows of modelled, which are draws of the modelled readings.
func (e *errorModel) learn(signal []float64, modelled dense.Matrix) {
	for k := range e.kinds {
		kind := &e.kinds[k]
		cost := func() float64 {
			if min(kind.sizes[0], kind.sizes[1]) < math.Log(smallestError) {
				return math.Inf(1)
			}
			sum := (square((kind.sizes[0]-math.Log(typicalFloor))/floorSpread) + square((kind.sizes[1]-math.Log(typicalRelative))/relativeSpread)) / 2
			floor, relative := kind.floor(), kind.relative()
			for _, i := range kind.rows {
				variance := square(e.sigma[i]/kind.scale) + square(floor/kind.scale) + square(relative*signal[i]/kind.scale)
				sum += e.surprise(i, kind.scale*math.Sqrt(variance), modelled)
				if e.side[i] == 0 {
					sum += math.Log(variance) / 2
				}
			}
			return sum
		}
		for range 2 {
			descend(kind.sizes[:], cost)
		}
	}
	residuals := dense.New(len(e.value), modelled.Rows)
	for k := range e.kinds {
		floor, relative := e.kinds[k].floor(), e.kinds[k].relative()
		for _, i := range e.kinds[k].rows {
			sd := math.Hypot(e.sigma[i], math.Hypot(floor, relative*signal[i]))
			for draw := range modelled.Rows {
				residuals.Row(i)[draw] = e.shared.ordinary[i] * max(-outlying, min((e.value[i]-modelled.At(draw, i))/sd, outlying))
			}
		}
	}
	e.shared.learn(residuals)
}

// surprise is the mean over the draws of −log of the reading's likelihood, but for its normalisation.
func (e *errorModel) surprise(i int, sd float64, modelled dense.Matrix) (mean float64) {
	for draw := range modelled.Rows {
		z := (e.value[i] - modelled.At(draw, i)) / sd
		if e.side[i] == 0 {
			z = math.Abs(z)
			mean += square(min(z, outlying)) / 2
		} else {
			z *= e.side[i]
			mean -= math.Log(math.Erfc(min(z, outlying)/math.Sqrt2) / 2)
		}
		if z > outlying {
			mean += outlying * math.Log(z/outlying) // so that a few outliers add little to the errors of the rest
		}
	}
	return mean / float64(modelled.Rows)
}

// descend takes one Newton step of at most 1 along each parameter in turn, where that lowers the cost.
func descend(parameters []float64, cost func() float64) {
	const probe = 0.1
	best := cost()
	for k, start := range parameters {
		at := func(step float64) float64 {
			parameters[k] = start + step
			return cost()
		}
		down, up := at(-probe), at(probe)
		step := math.Copysign(1, down-up)
		if curvature := up + down - 2*best; curvature > 0 && !math.IsInf(curvature, 1) {
			step = max(-1, min(probe*(down-up)/(2*curvature), 1))
		}
		if reached := at(step); reached < best {
			best = reached
		} else if reached = at(step / 4); reached < best {
			best = reached
		} else {
			parameters[k] = start
		}
	}
}

// whiten sets dst = W·src, for a W that makes the errors independent with a variance of 1. Both have a row for each reading.
func (e *errorModel) whiten(dst, src dense.Matrix) {
	parallel.Ranges(src.Rows, 1+(1<<16)/max(1, src.Cols), func(_, from, to int) {
		for i := from; i < to; i++ {
			link := &e.shared.links[i]
			clear(dst.Row(i))
			for k, j := range link.readings[:link.count] {
				dense.Axpy(dst.Row(i), link.weights[k]/e.widened[j], src.Row(j))
			}
		}
	})
}

// whitened returns W·v.
func (e *errorModel) whitened(v []float64) []float64 {
	white := make([]float64, len(v))
	e.whiten(dense.View(len(v), 1, white), dense.View(len(v), 1, v))
	return white
}

// pull returns Wᵀ·white.
func (e *errorModel) pull(white []float64) []float64 {
	pull := make([]float64, len(white))
	for i, link := range e.shared.links {
		for k, j := range link.readings[:link.count] {
			pull[j] += link.weights[k] / e.widened[j] * white[i]
		}
	}
	return pull
}
