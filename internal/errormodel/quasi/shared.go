package quasi

import (
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/errormodel"
	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/internal/nearest"
)

// correlation is that of the normal residuals of the readings from first to end: a Gaussian copula.
type correlation struct {
	*errormodel.Correlation
	first, end int
	// size is the direction, of length 1, in which the amount released moves them.
	size []float32
}

// correction returns what the correlation adds to −2 times the log-likelihood. It leaves out the residuals' part that the amount
// decides: a plume that is too strong everywhere would otherwise pass for one cheap shared error, and the mean would not stay right.
func (c *correlation) correction(residuals, spare []float32) float64 {
	z, flat := residuals[c.first:c.end], spare[c.first:c.end]
	vec.Combine(flat, 1, z, -float32(vec.Dot(z, c.size)), c.size)
	return c.Squares(flat) + c.LogDeterminant - vec.Dot(flat, flat)
}

// Misfit is what one draw from a posterior leaves unexplained.
type Misfit struct{ residuals, slope []float32 }

// Misfit takes the modelled readings of that draw.
func (f *Fit) Misfit(signal []float32) Misfit {
	f.LogLikelihood(signal)
	m := Misfit{slices.Clone(f.residuals), f.NewSignal()}
	vec.Scale(m.slope, 0.8, signal)
	f.LogLikelihood(m.slope)
	vec.Sub(m.slope, f.residuals, m.residuals)
	return m
}

// Correlate learns how the errors of each kind are shared, and takes that into the likelihood. network holds the readings' places.
// Censored readings stay independent, since most tell nothing of their error.
func (r *Readings) Correlate(network []nearest.Point, draws []Misfit) {
	for _, kind := range r.Kinds {
		count := int(vec.Sum(r.exact[kind.First:kind.End]))
		if count < 2 {
			continue
		}
		c, own := correlation{first: kind.First, end: kind.First + count, size: make([]float32, count)}, make([][]float32, len(draws))
		for n, draw := range draws {
			own[n] = draw.residuals[c.first:c.end]
			vec.Add(c.size, c.size, draw.slope[c.first:c.end])
		}
		vec.Scale(c.size, float32(1/math.Sqrt(vec.Dot(c.size, c.size)+1e-30)), c.size)
		c.Correlation = errormodel.LearnCorrelation(network[kind.First:kind.End], own)
		r.correlations = append(r.correlations, c)
	}
}

// SharedError returns the part of the errors' variance that readings share, as a mean over those that are not censored.
func (r *Readings) SharedError() (share float64) {
	for _, c := range r.correlations {
		share += c.Share * float64(c.end-c.first) / vec.Sum(r.exact)
	}
	return share
}
