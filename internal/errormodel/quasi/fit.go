package quasi

import (
	"math"

	"github.com/retrodict/retrodict/internal/kernel/vec"
)

// tailFreedom is the degrees of freedom of the Student distribution on each reading's deviance. Heavier tails would let
// a source ignore the strongest detections, which say most about where it is.
const tailFreedom = 50

// FarDeviations is a miss that gets a warning. A suspect reading that misses by more is taken as faulty, and costs no more.
const FarDeviations = 4

// A Fit is the likelihood under one value of the errors' parameters and of the baselines. It serves one goroutine.
//
// It is the extended quasi-likelihood of the variance V(m) = c²(m + p)(m + q), whose deviance is
//
//	D(y, m) = 2 ∫ (y − t)/V(t) dt, from m to y.
//
// That keeps the mean right however wrong the plume's shape is. A censored reading counts as its value nearest to m.
type Fit struct {
	*Readings
	// For each reading, in its kind's scale and over its baseline.
	low, high, gain, p, gap, precision, normalisers []float32
	normaliser                                      float64
	spare, residuals                                []float32
}

// NewFit returns one that has yet to be set.
func (r *Readings) NewFit() *Fit {
	f := &Fit{Readings: r}
	for _, values := range []*[]float32{&f.low, &f.high, &f.gain, &f.p, &f.gap, &f.precision, &f.normalisers, &f.residuals, &f.spare} {
		*values = r.NewSignal()
		vec.Fill(*values, 1)
	}
	copy(f.low, r.low)
	copy(f.high, r.high)
	return f
}

// Set takes values for [Readings.Parameters] and [Readings.Baselines].
func (f *Fit) Set(parameters, baselines []float64) {
	for number, kind := range f.Kinds {
		// The bounds keep products of a few of these within single precision.
		size := func(parameter int, least, most float64) float32 {
			return float32(min(max(math.Exp(parameters[number*ParameterCount+parameter]), least), most))
		}
		a, b, c := size(floor, 1e-7, 1e3), size(root, 1e-6, 1e3), size(proportional, 1e-2, 30)
		from, to := kind.First, kind.End
		if to == len(f.Order) {
			to = len(f.p)
		}
		variance(f.p[from:to], f.gap[from:to], f.known[from:to], a*a, b, c)
		vec.Fill(f.precision[from:to], 1/(c*c))
		vec.Fill(f.gain[from:to], size(gain, 1e-6, 1e6)*float32(f.excess))
	}
	for i := 0; baselines != nil && i < len(f.baselineOf); i++ {
		baseline := float32(baselines[f.baselineOf[i]])
		f.low[i], f.high[i] = f.Readings.low[i]-baseline, f.Readings.high[i]-baseline
	}
	normaliser(f.normalisers, f.high, f.exact, f.p, f.gap, f.precision)
	f.normaliser = vec.Sum(f.normalisers)
}

// LogLikelihood is that of the modelled readings.
func (f *Fit) LogLikelihood(signal []float32) float64 {
	f.Deviances(f.residuals, signal)
	squares := tails(f.residuals, f.most, tailFreedom)
	for _, c := range f.correlations {
		squares += c.correction(f.residuals, f.spare)
	}
	return f.normaliser - squares/2
}

// Deviances sets dst to each reading's deviance, with the sign of its residual.
func (f *Fit) Deviances(dst, signal []float32) {
	deviance(dst, signal, f.gain, f.low, f.high, f.p, f.gap, f.precision)
}

// AddByBaseline adds to dst a multiple of what each baseline's readings have in the last log-likelihood, were they independent.
func (f *Fit) AddByBaseline(dst []float64, times float64) {
	for i, baseline := range f.baselineOf {
		dst[baseline] += times * float64(f.normalisers[i]-f.residuals[i]*f.residuals[i]/2)
	}
}

// SignalToNoise returns reading i's modelled value over the deviation of its error.
func (f *Fit) SignalToNoise(i int, signal float32) float64 {
	m, p := float64(f.gain[i]*signal), float64(f.p[i])
	return m * math.Sqrt(float64(f.precision[i])/((m+p)*(m+p+float64(f.gap[i]))))
}

// Modelled returns reading i's modelled value and its baseline, in the user's unit.
func (f *Fit) Modelled(i int, signal float32, baselines []float64) (release, baseline float64) {
	scale := f.Kinds[f.kindOf[i]].Scale
	if baselines != nil {
		baseline = baselines[f.baselineOf[i]]
	}
	return scale * float64(f.gain[i]*signal), scale * baseline
}
