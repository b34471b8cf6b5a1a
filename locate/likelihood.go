package locate

import "math"

// tailFreedom is the degrees of freedom of the Student distribution on each reading's deviance. Heavier tails would let
// a source ignore the strongest detections, which say most about where it is.
const tailFreedom = 50.0

// farDeviations is a miss that gets a warning. A suspect reading that misses by more is taken as faulty, and costs no more.
const farDeviations = 4

// A fit is the likelihood under one value of the errors' parameters and of the baselines.
//
// It is the extended quasi-likelihood of the variance V(m) = c²(m + p)(m + q), whose deviance is
//
//	D(y, m) = 2 ∫ (y − t)/V(t) dt, from m to y.
//
// That keeps the mean right however wrong the plume's shape is. A censored reading counts as its value nearest to m.
type fit struct {
	*readings
	terms []term
	// empty is the log-likelihood without any release.
	empty float64
}

// A term is the likelihood of one class, in its kind's scale and over its baseline.
type term struct {
	low, high        float64
	p, q, c2, factor float64 // factor is 2/(c²(q − p))
	perUnit          float64 // turns a modelled reading into this scale
	// emptyMisfit is the misfit of m = 0, and empty the log-likelihood there.
	emptyMisfit, empty float64
	suspect            bool
}

func (r *readings) newFit() *fit { return &fit{readings: r, terms: make([]term, len(r.classes))} }

func (t *term) variance(m float64) float64 {
	m = max(m, 0)
	return t.c2 * (m + t.p) * (m + t.q)
}

// nearest returns the value of the reading that lies nearest to m.
func (t *term) nearest(m float64) float64 {
	if m < t.low {
		return t.low
	} else if m > t.high {
		return t.high
	}
	return m
}

func (t *term) deviance(m float64) (d float64) {
	y := t.nearest(m)
	if y == m {
		return 0
	}
	if y < 0 {
		// Under the baseline the variance is the floor's.
		d, y = y*y/t.variance(0)-t.factor*y*quickLog((m+t.p)*t.q/((m+t.q)*t.p)), 0
	}
	// Rounding may leave a perfect fit just under 0.
	return math.Abs(d + t.factor*((y+t.p)*quickLog((y+t.p)/(m+t.p))-(y+t.q)*quickLog((y+t.q)/(m+t.q))))
}

// misfit is the number whose power the likelihood falls with.
func (t *term) misfit(m float64) float64 {
	d := t.deviance(m)
	if t.suspect && d > farDeviations*farDeviations {
		d = farDeviations * farDeviations
	}
	return 1 + d/tailFreedom
}

func (f *fit) set(errors, baselines []float64) {
	f.empty = 0
	var shared term
	var a, b, c, known float64
	kind := -1
	for k, class := range f.classes {
		if class.kind != kind || class.known != known {
			if class.kind != kind {
				// The bounds keep the deviance's two logarithms from cancelling to noise.
				size := func(parameter int, least, most float64) float64 {
					return min(max(math.Exp(errors[class.kind*parameterCount+parameter]), least), most)
				}
				a, b, c = size(floor, 1e-12, 1e3), size(root, 1e-8, 1e3), size(proportional, 1e-3, 30)
				shared.perUnit = size(gain, 1e-30, 1e30) / f.kinds[class.kind].Scale
			}
			kind, known = class.kind, class.known
			least := math.Sqrt(known + a*a)
			apart := math.Sqrt(b * (b + 4*least*c))
			shared.q = (b + 2*least*c + apart) / (2 * c * c)
			shared.p, shared.c2, shared.factor = least*least/(c*c*shared.q), c*c, 2/apart
		}
		t := &f.terms[k]
		*t = shared
		t.suspect = class.suspect
		if t.low, t.high = class.low, class.high; baselines != nil {
			t.low, t.high = t.low-baselines[class.baseline], t.high-baselines[class.baseline]
		}
		if t.low < t.high && !math.IsInf(t.high, 1) {
			t.low = math.Inf(-1)
		}
		t.emptyMisfit = t.misfit(0)
		t.empty = t.logNormaliser() - (tailFreedom+1)/2*quickLog(t.emptyMisfit)
		f.empty += f.sizes[k] * t.empty
	}
}

// logNormaliser is the part of a reading's log-likelihood that does not depend on the modelled value.
func (t *term) logNormaliser() float64 {
	switch {
	case t.low == t.high:
		return -quickLog(t.variance(t.low)) / 2
	case math.IsInf(t.high, 1):
		return 0
	}
	// The chance that noise alone stays under the limit.
	return math.Log(math.Erfc(-max(t.high, 0)/math.Sqrt(2*t.variance(0))) / 2)
}

// logLikelihood takes time in proportion to the readings that the signal touches.
func (f *fit) logLikelihood(s *signal) float64 {
	// One logarithm serves a run of readings.
	above, below, sum := 1.0, 1.0, 0.0
	for k, row := range s.rows {
		t := &f.terms[f.classOf[row]]
		above, below = above*t.misfit(s.values[k]*t.perUnit), below*t.emptyMisfit
		if above > 1e150 || below > 1e150 {
			sum, above, below = sum+math.Log(above/below), 1, 1
		}
	}
	return f.empty - (tailFreedom+1)/2*(sum+math.Log(above/below))
}

// addByBaseline adds to dst a multiple of the log-likelihood of each baseline's readings.
func (f *fit) addByBaseline(dst []float64, times float64, s *signal) {
	for k, class := range f.classes {
		dst[class.baseline] += times * f.sizes[k] * f.terms[k].empty
	}
	for k, row := range s.rows {
		t := &f.terms[f.classOf[row]]
		dst[f.classes[f.classOf[row]].baseline] -= times * (tailFreedom + 1) / 2 * quickLog(t.misfit(s.values[k]*t.perUnit)/t.emptyMisfit)
	}
}

// score returns the slope of a reading's log-likelihood in the logarithm of its modelled value.
func (f *fit) score(row int32, modelled float64) float64 {
	t := &f.terms[f.classOf[row]]
	m := modelled * t.perUnit
	return (t.nearest(m) - m) * m / t.variance(m) / t.misfit(m)
}
