package bayes

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/internal/kernel/dense"
)

// suitsWide reports whether [wideGaussian] can be used and is the cheaper. Small problems keep the full form,
// which loses fewer digits under an exact fit.
func (p *linkedPrior) suitsWide(readings int) bool {
	for c := range p.n {
		if p.firstLink[c+1]-p.firstLink[c] > 1 {
			return false
		}
	}
	return p.n >= 100 && 3*readings <= p.n
}

// wideGaussian works through the p readings instead of the n unknowns, in about 5np² operations, by Woodbury's identity.
//
// With one parent at most, the prior is x[c] = slope[c]·x[parent] + deviation[c]·z[c] for standard normal z, or x = Tz.
// With B = TᵀAᵀ and UᵀU = I/ω + BᵀB, the covariance is Σ = TTᵀ − VVᵀ for V = TBU⁻¹.
type wideGaussian struct {
	problem *scaledProblem
	prior   *linkedPrior
	order   []int // parents first
	parent  []int // −1 for none

	slope, deviation, priorVariance, variance []float64
	b, v                                      dense.Matrix // n × p
	square                                    dense.Matrix // p × p
	residual                                  []float64

	kernel   *dense.Symmetric
	gram     *dense.Gram
	cholesky dense.Cholesky
	product  dense.Multiplier
}

func newWideGaussian(problem *scaledProblem, prior *linkedPrior, stop func() bool) *wideGaussian {
	n, rows := prior.n, len(problem.y)
	g := &wideGaussian{
		problem: problem, prior: prior, order: prior.parentsFirst(), parent: slices.Repeat([]int{-1}, n),
		slope: make([]float64, n), deviation: make([]float64, n), priorVariance: make([]float64, n), variance: make([]float64, n),
		b: dense.New(n, rows), v: dense.New(n, rows), square: dense.New(rows, rows), residual: make([]float64, rows),
		kernel: dense.NewSymmetric(rows), cholesky: dense.Cholesky{Stop: stop}, product: dense.Multiplier{Stop: stop},
	}
	g.gram = dense.NewGram(g.kernel)
	g.gram.Threads = true
	for _, link := range prior.links {
		g.parent[link.Child] = link.Parent
	}
	return g
}

// eliminate finds T by integrating out children before parents, in a form that only ever adds precision.
func (g *wideGaussian) eliminate(s hyperState, extra []float64) (logDet float64) {
	gained := g.variance
	clear(gained)
	copy(gained, extra)
	for _, c := range slices.Backward(g.order) {
		upsilon := s.precision[c]
		precision := upsilon + gained[c]
		g.deviation[c] = 1 / math.Sqrt(precision)
		if k := g.prior.firstLink[c]; g.parent[c] >= 0 {
			g.slope[c] = -s.link[k] * upsilon / precision
			gained[g.parent[c]] += upsilon * (s.linkVariance[k] + s.link[k]*s.link[k]*gained[c]/precision)
		} else {
			logDet += math.Log(precision)
		}
	}
	for _, c := range g.order {
		if g.priorVariance[c] = g.deviation[c] * g.deviation[c]; g.parent[c] >= 0 {
			g.priorVariance[c] += g.slope[c] * g.slope[c] * g.priorVariance[g.parent[c]]
		}
	}
	return logDet
}

// applyT overwrites m with T·m.
func (g *wideGaussian) applyT(m dense.Matrix) {
	for _, c := range g.order {
		if floats.Scale(g.deviation[c], m.Row(c)); g.parent[c] >= 0 {
			dense.Axpy(m.Row(c), g.slope[c], m.Row(g.parent[c]))
		}
	}
}

// applyTransposedT overwrites m with Tᵀ·m.
func (g *wideGaussian) applyTransposedT(m dense.Matrix) {
	for _, c := range slices.Backward(g.order) {
		if g.parent[c] >= 0 {
			dense.Axpy(m.Row(g.parent[c]), g.slope[c], m.Row(c))
		}
		floats.Scale(g.deviation[c], m.Row(c))
	}
}

func (g *wideGaussian) fit(s hyperState, extra, centre []float64) (logDet float64, err error) {
	columns, rows := g.problem.columns, len(g.residual)
	logDet = g.eliminate(s, extra)
	copy(g.b.Data, columns.Data)
	g.applyTransposedT(g.b)
	err = factorPrecision(&g.cholesky, g.kernel, func() {
		g.kernel.Zero()
		for c := range g.b.Rows {
			g.gram.AddRow(1, g.b.Row(c))
		}
		g.gram.Flush()
		for i := range rows {
			g.kernel.Add(i, i, 1 / *s.noise)
		}
	})
	if err != nil {
		return 0, err
	}
	g.cholesky.InverseFactor(g.square)
	g.applyT(g.b)
	clear(g.v.Data)
	g.product.MulAdd(g.v, 1, g.b, dense.Plain, g.square, dense.Transposed)
	for c, prior := range g.priorVariance {
		g.variance[c] = max(prior-dense.Dot(g.v.Row(c), g.v.Row(c)), 1e-15*prior)
	}

	// μ is the prior's mean, corrected by what that leaves of the readings.
	g.applyTransposedT(dense.View(len(centre), 1, centre))
	g.applyT(dense.View(len(centre), 1, centre))
	clear(g.residual)
	columns.AddMulVecT(g.residual, centre)
	for i, scale := range g.problem.rowScale {
		g.residual[i] = scale*g.problem.y[i] - g.residual[i]
	}
	g.cholesky.SolveLower(g.residual)
	for c := range centre {
		centre[c] += dense.Dot(g.v.Row(c), g.residual)
	}
	return logDet + g.cholesky.LogDet() + float64(rows)*math.Log(*s.noise), nil
}

func (g *wideGaussian) at(i, j int) float64 {
	if i == j {
		return g.variance[i]
	}
	if g.parent[i] != j {
		i, j = j, i
	}
	return g.slope[i]*g.priorVariance[j] - dense.Dot(g.v.Row(i), g.v.Row(j))
}

func (g *wideGaussian) spread(shrink []float64) float64 {
	for c, d := range shrink {
		floats.ScaleTo(g.b.Row(c), d, g.problem.columns.Row(c))
	}
	clear(g.square.Data)
	g.product.MulAdd(g.square, 1, g.v, dense.Transposed, g.b, dense.Plain)
	g.applyTransposedT(g.b)
	return dense.Dot(g.b.Data, g.b.Data) - dense.Dot(g.square.Data, g.square.Data)
}

func (g *wideGaussian) quadratic(w []float64) float64 {
	seen, spread := make([]float64, g.v.Cols), slices.Clone(w)
	g.v.AddMulVecT(seen, w)
	g.applyTransposedT(dense.View(len(w), 1, spread))
	return dense.Dot(spread, spread) - dense.Dot(seen, seen)
}
