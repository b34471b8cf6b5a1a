package flux

import (
	"errors"
	"math"

	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/parallel"
)

var errBrokeDown = errors.New("the map's covariance cannot be factored: the entries of the matrix or of the first guess span too many orders of magnitude")

// setting is one choice of the field's deviation and correlation lengths, each counted in steps from the middle of its prior.
type setting struct {
	size int
	lengths
}

type lengths struct{ space, time int }

// steadyShare is the part of the field's variance that does not change with time.
const steadyShare = 0.5

// sd is the deviation of the field.
func (s setting) sd() float64 { return 0.6 * math.Exp2(float64(s.size)/3) }

// length is the distance over which the correlation falls by e, and duration the number of steps.
func (l lengths) length(g *grid) float64 { return g.extent() / 8 * math.Exp2(float64(l.space)) }
func (l lengths) duration(g *grid) float64 {
	return float64(g.steps) / 4 * math.Pow(3, float64(l.time))
}

// logPrior is −Inf for what the grid cannot tell from its neighbour, and for factors so wild that their mean hangs on rare draws.
func (s setting) logPrior(g *grid, signed bool) float64 {
	const largestSD = 2.5
	length, duration := s.length(g), s.duration(g)
	if s.sd() > largestSD && !signed || s.space > 2 || s.space < 0 && length < 0.5 ||
		s.time != 0 && g.steps == 1 || s.time > 3 || s.time < 0 && duration < 0.5 {
		return math.Inf(-1)
	}
	// Log-normal, with factors of 2, 4 and 9 for one deviation.
	return -(square(float64(s.size)/3) + square(float64(s.space)/2) + square(float64(s.time)/2)) / 2
}

func square(x float64) float64 { return x * x }

// correlation is that of the field's means over the patches.
type correlation struct {
	inverse  dense.Matrix
	diagonal []float64
	logDet   float64
}

// mixture is exp(−distance/length) as a sum of terms weight·exp(−rate·distance²), whose means over normal clouds have a closed form.
type mixture []struct{ weight, rate float64 }

// newMixture is right to about 0.003 for distances from finest on. It is the trapezoid rule, in log t, for e^(−r) = ∫ e^(−r²t − 1/4t) / 2√(πt³) dt.
func newMixture(length, finest float64) (m mixture) {
	const first, step, sharpest = 0.06, 4, 4
	rest := 1.0
	for t := first; t < sharpest*square(length/finest); t *= step {
		weight := math.Log(step) * math.Exp(-1/(4*t)) / (2 * math.Sqrt(math.Pi*t))
		m, rest = append(m, mixture{{weight, t / square(length)}}...), rest-weight
	}
	return append(m, mixture{{max(0, rest), sharpest / square(finest)}}...)
}

// mean is that over differences which are normal, with these means and variances along two axes.
func (m mixture) mean(x, y, xVariance, yVariance float64) (sum float64) {
	const negligible = 16
	for _, term := range m {
		wide, high := 1+2*term.rate*xVariance, 1+2*term.rate*yVariance
		shrink := 1 / (wide * high)
		exponent := term.rate * (x*x*high + y*y*wide) * shrink
		if exponent > negligible {
			break
		}
		sum += term.weight * math.Sqrt(shrink) * quickExp(-exponent)
	}
	return sum
}

// newCorrelation takes each patch as a normal cloud with its centre and variances.
func newCorrelation(g *grid, patches []patch, l lengths) (*correlation, error) {
	const lumpiness = 0.25
	r, space, time := len(patches), newMixture(l.length(g), min(1, g.aspect)), newMixture(l.duration(g), 1)
	c := &correlation{inverse: dense.New(r, r), diagonal: make([]float64, r)}
	parallel.Ranges(r, 32, func(_, from, to int) {
		for a := from; a < to; a++ {
			p, row := &patches[a], c.inverse.Row(a)
			for b := a; b < r; b++ {
				q := &patches[b]
				if p.class/2 != q.class/2 {
					continue
				}
				var apart, variance point
				for axis := range apart {
					apart[axis], variance[axis] = p.centre[axis]-q.centre[axis], p.variance[axis]+q.variance[axis]
				}
				row[b] = space.mean(apart[eastAxis], apart[northAxis], variance[eastAxis], variance[northAxis])
				if g.steps > 1 {
					row[b] *= steadyShare + (1-steadyShare)*time.mean(apart[timeAxis], 0, variance[timeAxis], 0)
				}
			}
			// Cells are lumpier than a cloud, the more so the fewer of them carry the weight. That also tells apart patches whose clouds are the same.
			row[a] += lumpiness * math.Sqrt(p.concentration) * max(0, 1-row[a])
			c.diagonal[a] = row[a]
		}
	})
	matrix, factor := dense.NewSymmetric(r), dense.Cholesky{}
	if matrix.Load(c.inverse); !factor.Factor(matrix) {
		return nil, errBrokeDown
	}
	c.logDet = factor.LogDet()
	factor.Invert()
	matrix.Store(c.inverse)
	return c, nil
}

// precision sets dst to the inverse covariance of the patches, for a field of the given deviation plus a level
// for each class, and returns the logarithm of its determinant.
func (c *correlation) precision(dst dense.Matrix, patches []patch, sd float64, levelSD []float64) (logDet float64) {
	r := len(patches)
	for a := range r {
		clear(dst.Row(a))
		dense.Axpy(dst.Row(a), 1/(sd*sd), c.inverse.Row(a))
	}
	logDet = -c.logDet - 2*float64(r)*math.Log(sd)
	pull := make([]float64, r)
	for class, level := range levelSD {
		// Sherman and Morrison's update, for the vector that has ones in this class.
		clear(pull)
		sum := 0.0
		for a := range patches {
			if patches[a].class == class {
				dense.Axpy(pull, 1, dst.Row(a))
			}
		}
		for a := range patches {
			if patches[a].class == class {
				sum += pull[a]
			}
		}
		for a := 0; a < r && sum > 0; a++ {
			dense.Axpy(dst.Row(a), -pull[a]/(sum+1/(level*level)), pull)
		}
		logDet -= math.Log1p(level * level * sum)
	}
	return logDet
}
