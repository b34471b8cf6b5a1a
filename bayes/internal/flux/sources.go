package flux

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/truncnorm"
)

const (
	mostSources = 100
	// newCandidates is how many windows each search of the map adds to those in or near which a source has been.
	newCandidates = 48
	// A source is taken up at these odds for it, and given up at the same against. One of even odds would come and go for ever.
	decisive = 20
)

// source is a flux in one of the candidates. Its flux is 0 while it is switched off.
type source struct {
	candidate int
	flux      float64
}

// sources are the point sources that the field cannot explain. They are sampled with the field integrated out.
type sources struct {
	windows
	candidates []int        // windows
	columns    dense.Matrix // of the candidates
	current    []source
	// mean is each candidate's mean flux, and signal the readings that those give.
	mean, signal []float64
}

// search renews the candidates.
func (f *fit) search(ctx context.Context) error {
	s := &f.sources
	chosen, err := s.likeliest(ctx, f.footprints, f.errors.pull(f.residual()), f.errors.widened, newCandidates)
	if err != nil {
		return err
	}
	for k, window := range s.candidates {
		if s.mean[k] > 0 {
			chosen = append(chosen, window)
		}
	}
	for _, c := range s.current {
		chosen = append(chosen, s.near(s.candidates[c.candidate])...)
	}
	slices.Sort(chosen)
	chosen = slices.Compact(chosen)
	for k, c := range s.current {
		s.current[k].candidate, _ = slices.BinarySearch(chosen, s.candidates[c.candidate])
	}
	mean := make([]float64, len(chosen))
	for k, window := range s.candidates {
		if at, kept := slices.BinarySearch(chosen, window); kept {
			mean[at] = s.mean[k]
		}
	}
	s.candidates, s.mean = chosen, mean
	s.columns, err = s.windows.columns(ctx, f.footprints, chosen)
	return err
}

// overlap returns the whitened columns of the candidates, and for each of them a row with its product with the unknowns' slopes.
func (f *fit) overlap() (white, overlap dense.Matrix) {
	columns := f.sources.columns
	white, overlap = dense.New(columns.Rows, columns.Cols), dense.New(columns.Cols, len(f.w))
	f.errors.whiten(white, columns)
	dense.MulAdd(overlap, 1, white, dense.Transposed, f.white, dense.Plain)
	slopes := f.slopes()
	for k := range overlap.Rows {
		floats.Mul(overlap.Row(k), slopes)
	}
	return white, overlap
}

// sampleSources returns so many draws of the sources, and moves their signal by the share gain toward the draws' mean. The work must hold the prior.
func (f *fit) sampleSources(ctx context.Context, count int, gain float64) ([][]source, error) {
	s, k := &f.sources, len(f.sources.candidates)
	draws := make([][]source, count)
	if k == 0 {
		return draws, nil
	}
	if err := f.linearise(ctx, f.work); err != nil {
		return nil, err
	}
	white, overlap := f.overlap()
	residual := f.residual()
	step, _ := f.newton(f.work, f.pull(residual))
	// The more sources there are, the less of a surprise is another.
	c := sourceChain{
		precision: dense.New(k, k), slope: make([]float64, k), scale: make([]float64, k), odds: make([]float64, k),
		logWindows: math.Log(float64(s.count) / float64(max(1, len(s.current)))), rng: f.random(sourceStream),
	}
	white.AddMulVecT(c.slope, residual)
	for j, window := range s.candidates {
		c.slope[j] -= dense.Dot(overlap.Row(j), step)
		f.work.factor.SolveLower(overlap.Row(j))
		// Half way, on a logarithmic scale, between one cell's flux and that of the whole map.
		c.scale[j] = f.base.typical[window%f.grid.size()/f.grid.layerSize()] * math.Sqrt(float64(f.grid.mapSize()))
	}
	dense.MulAdd(c.precision, 1, white, dense.Transposed, white, dense.Plain)
	dense.MulAdd(c.precision, -1, overlap, dense.Plain, overlap, dense.Transposed)
	for j, flux := range s.mean {
		dense.Axpy(c.slope, flux, c.precision.Row(j))
	}
	s.current = c.settle(s.current)
	floats.Scale(1-gain, s.mean)
	for i := range draws {
		c.sweep(s.current)
		for _, drawn := range s.current {
			if drawn.flux > 0 {
				draws[i] = append(draws[i], drawn)
				s.mean[drawn.candidate] += gain * drawn.flux / float64(count)
			}
		}
	}
	s.columns.MulVec(s.signal, s.mean)
	return draws, nil
}

// sourceChain is a Gibbs sampler for fluxes a with the log-likelihood slope·a − aᵀ·precision·a/2. Each source is as likely
// to be off as on, and then is in any window alike, with a flux of density scale/(flux + scale)².
type sourceChain struct {
	precision   dense.Matrix
	slope       []float64 // at the current fluxes
	scale, odds []float64
	logWindows  float64
	rng         *rand.Rand
}

// weigh sets the odds of each candidate for one more source, and returns their sum, and the odds of none on the same scale.
func (c *sourceChain) weigh() (some, none float64) {
	best := 0.0
	for j, slope := range c.slope {
		c.odds[j] = math.Inf(-1)
		if precision := c.precision.At(j, j); slope > 0 && precision > 0 && c.scale[j] > 0 {
			// The prior is taken as flat across the likelihood's width.
			sd := 1 / math.Sqrt(precision)
			z := slope * sd
			width := math.Sqrt(math.Pi/2) * math.Erfc(-z/math.Sqrt2) * sd / c.scale[j]
			c.odds[j] = z*z/2 + math.Log(width/square(1+max(z, 1)*sd/c.scale[j])) - c.logWindows
		}
		best = max(best, c.odds[j])
	}
	for j, odds := range c.odds {
		c.odds[j] = math.Exp(odds - best)
		some += c.odds[j]
	}
	return some, math.Exp(-best)
}

// add changes the slope for a source that comes, with sign 1, or goes.
func (c *sourceChain) add(s source, sign float64) {
	dense.Axpy(c.slope, -sign*s.flux, c.precision.Row(s.candidate))
}

// draw sets a source by the odds, which hold its place and not its flux.
func (c *sourceChain) draw(s *source, some, none float64) {
	s.flux = 0
	left, quantile := c.rng.Float64()*(some+none), c.rng.Float64()
	for j, odds := range c.odds {
		if left -= odds; left < 0 {
			precision := c.precision.At(j, j)
			*s = source{j, truncnorm.Positive(c.slope[j]/precision, 1/math.Sqrt(precision)).Quantile(quantile)}
			c.add(*s, 1)
			return
		}
	}
}

func (c *sourceChain) sweep(all []source) {
	for k := range all {
		c.add(all[k], -1)
		some, none := c.weigh()
		c.draw(&all[k], some, none)
	}
}

// settle drops the sources that the readings decide against, and adds those that they decide for.
func (c *sourceChain) settle(all []source) []source {
	const sweeps = 3
	for _, s := range all {
		c.add(s, 1)
	}
	for range sweeps {
		c.sweep(all)
	}
	all = slices.DeleteFunc(all, func(s source) bool {
		c.add(s, -1)
		if some, none := c.weigh(); decisive*some < none {
			return true
		}
		c.add(s, 1)
		return false
	})
	for len(all) < mostSources {
		some, none := c.weigh()
		if some <= decisive*none {
			break
		}
		all = append(all, source{})
		c.draw(&all[len(all)-1], some, 0)
		for range sweeps {
			c.sweep(all)
		}
	}
	return all
}
