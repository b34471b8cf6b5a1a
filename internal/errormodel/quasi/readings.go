// Package quasi is the errors of package errormodel, for a search that weighs very many modelled signals against one set of readings.
//
// A normal likelihood needs variances that are fixed by one fit, and would favour the places near that fit's.
// Here each signal is judged under its own variances, by quasi-likelihood. docs/locate.md states the model.
package quasi

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/errormodel"
	"github.com/retrodict/retrodict/internal/nearest"
	"github.com/retrodict/retrodict/internal/order"
)

// The parameters of one kind's errors, all logarithms, in the kind's scale. Around a modelled reading m the variance is
// (√(σ² + floor²) + proportional·m)² + root·m. The gain is the kind's bias against the others.
const (
	floor = iota
	root
	proportional
	gain
	// ParameterCount is their number.
	ParameterCount
)

// Prior is a normal prior on one number. With heavier tails, "all errors and no release" would cost too little.
type Prior struct{ Centre, Width float64 }

// Readings are the measurements as the likelihood needs them, with the priors of their errors and baselines.
// They are sorted by kind, and all slices follow that order.
type Readings struct {
	Kinds []errormodel.Kind
	// Order holds each reading's position among those that were given.
	Order []int
	// Weight turns each modelled reading into an entry of a signal. The measured readings would add up to 1.
	Weight     []float64
	Detected   []bool
	Detections int
	// Species is the one that is detected most.
	Species string

	// Parameters holds ParameterCount priors for each kind.
	Parameters []Prior
	// Baselines holds one for each kind, or with a background for each station of each kind. It is nil if all are 0.
	Baselines []Prior

	kindOf, baselineOf []int
	// exact is 1 for a reading that is not censored, and most is the largest deviance that it can cost.
	low, high, known, exact, most []float32
	// correlations holds one for each kind, once they are learned.
	correlations []correlation
	// excess is the sum of the detections over their baselines.
	excess float64
}

// unbounded stands for the open end of a censored reading's range.
const unbounded = 1e15

// NewSignal returns zeros for the readings, and for a few more that fill the last vector and tell nothing.
func (r *Readings) NewSignal() []float32 { return make([]float32, (len(r.Order)+15)&^15) }

// Prepare takes finite values with valid details. With a background, each station has a baseline of its own.
func Prepare(y []float64, d dataset.Details, background bool) *Readings {
	prepared := errormodel.Prepare(y, d)
	r := &Readings{Kinds: prepared.Kinds}
	// The kernels skip runs of readings that a signal leaves alone, so like readings go together: the exact ones first.
	sequence := func(a errormodel.Reading) float64 {
		if p := nearest.Place(&d, a.Row); a.Censored() {
			return p[nearest.Time]
		}
		return math.Inf(-1)
	}
	slices.SortStableFunc(prepared.All, func(a, b errormodel.Reading) int {
		return cmp.Or(a.Kind-b.Kind, cmp.Compare(sequence(a), sequence(b)))
	})
	for _, reading := range prepared.All {
		r.Order, r.kindOf = append(r.Order, reading.Row), append(r.kindOf, reading.Kind)
	}
	filled := func(v float32) []float32 { return slices.Repeat([]float32{v}, len(r.NewSignal())) }
	r.low, r.high, r.known, r.exact, r.most = filled(-unbounded), filled(unbounded), filled(0), filled(0), filled(unbounded)
	for i, reading := range prepared.All {
		r.known[i], r.high[i] = float32(min(reading.Known, unbounded)), float32(min(reading.High, unbounded))
		if !reading.Censored() {
			r.low[i], r.exact[i] = r.high[i], 1
		} else if math.IsInf(reading.High, 1) {
			r.low[i] = float32(reading.Low)
		}
	}
	var stations []string
	if background {
		stations = d.Station
	}
	excess := make([]float64, len(r.Kinds))
	for number, kind := range r.Kinds {
		all := prepared.All[kind.First:kind.End]
		noise := r.addBaselines(all, stations, background)
		var detections int
		excess[number], detections = r.detect(kind, all, background)
		r.Parameters = append(r.Parameters, typicalErrors(all, noise, cmp.Or(excess[number], 1)/float64(max(detections, 1)))...)
	}
	if !slices.ContainsFunc(r.Baselines, func(b Prior) bool { return b.Width > 0 }) {
		r.Baselines = nil
	}
	r.weighKinds(excess)
	return r
}

// detect finds a kind's detections, and returns their sum over the baselines and their number. The largest may be faulty.
func (r *Readings) detect(kind errormodel.Kind, all []errormodel.Reading, background bool) (excess float64, count int) {
	var overs []float64
	baseline := func(i int) Prior { return r.Baselines[r.baselineOf[kind.First+i]] }
	for i, reading := range all {
		// A detection stands two deviations over its baseline: those that it states, and those of a background.
		over, variance := reading.Low-baseline(i).Centre, reading.Known
		if background {
			variance += baseline(i).Width * baseline(i).Width
		}
		if r.Detected = append(r.Detected, over > 2*math.Sqrt(variance)); r.Detected[kind.First+i] {
			overs = append(overs, over)
		}
	}
	if overs == nil {
		return 0, 0
	}
	// The suspects count as the largest of the others, so that a fault does not set the priors.
	slices.Sort(overs)
	largest := overs[max(0, len(overs)-errormodel.MostFaults(len(overs))-1)]
	for i, reading := range all {
		if over := reading.Low - baseline(i).Centre; r.Detected[kind.First+i] {
			if excess += min(over, largest); over > largest {
				r.most[kind.First+i] = FarDeviations * FarDeviations
			}
		}
	}
	r.Detections += len(overs)
	return excess, len(overs)
}

// typicalErrors is the prior of a kind's errors. The floor is a third of the detection limit, or else the noise that the
// quiet readings show, or else unknown within wide bounds. The other parts are a third of a typical detection each.
func typicalErrors(all []errormodel.Reading, noise, typical float64) []Prior {
	var limits, sigmas []float64
	for _, reading := range all {
		if reading.Low < reading.High && !math.IsInf(reading.High, 1) {
			limits = append(limits, reading.High)
		} else if reading.Known > 0 {
			sigmas = append(sigmas, math.Sqrt(reading.Known))
		}
	}
	errors := []Prior{floor: {math.Log(typical / 30), 2}, root: {math.Log(typical / 9), 1.5}, proportional: {math.Log(1. / 3), 0.7}, gain: {}}
	switch {
	case limits != nil:
		errors[floor] = Prior{math.Log(order.Quantile(limits, 0.5) / errormodel.LimitDeviations), 1}
	case sigmas != nil:
		errors[floor] = Prior{math.Log(order.Quantile(sigmas, 0.1) / 3), 1}
	case noise > 0:
		errors[floor] = Prior{math.Log(noise), 1}
	}
	return errors
}

// addBaselines adds the priors of one kind's baselines. It returns the noise of the quiet readings.
func (r *Readings) addBaselines(all []errormodel.Reading, names []string, background bool) (noise float64) {
	var stations [][]float64
	numbers := map[string]int{}
	for _, reading := range all {
		name := ""
		if names != nil {
			name = names[reading.Row]
		}
		if _, known := numbers[name]; !known {
			numbers[name], stations = len(stations), append(stations, nil)
		}
		stations[numbers[name]] = append(stations[numbers[name]], reading.Nearest(0))
		r.baselineOf = append(r.baselineOf, len(r.Baselines)+numbers[name])
	}
	// The lowest readings stand for a station without the plume, and their scatter at the quieter stations for the noise.
	lowest, scatter := make([]float64, len(stations)), make([]float64, len(stations))
	for k, values := range stations {
		lowest[k] = order.Quantile(values, 0.05)
		scatter[k] = (order.Quantile(values, 0.5) - lowest[k]) / 1.645
	}
	noise = order.Quantile(scatter, 0.25)
	if !background {
		// A common offset can be no more than nearly all readings show.
		r.Baselines = append(r.Baselines, Prior{max(lowest[0], 0) / 2, max(lowest[0], 0) / 2})
		return 0
	}
	common := order.Quantile(slices.Clone(lowest), 0.5)
	for k := range scatter {
		scatter[k] = math.Abs(lowest[k] - common)
	}
	spread := math.Hypot(1.5*order.Quantile(scatter, 0.5), noise) // 1.5 median deviations are a standard one
	for k, values := range stations {
		// A station's own readings are weighed against the other stations'. One with few may lie in the plume throughout.
		gap, perReading := lowest[k]-common, 1/float64(len(values))
		own := math.Pow(order.Quantile(values, 0.5)-lowest[k], 2) + noise*noise + perReading*(gap*gap+spread*spread)
		others := spread*spread + math.Pow((1-math.Sqrt(perReading))*gap, 2)
		share := others / cmp.Or(own+others, 1)
		r.Baselines = append(r.Baselines, Prior{common + share*gap + noise/2, math.Sqrt(share*own + noise*noise)})
	}
	return noise
}

// AmountDeviation leaves the logarithm of an amount free to be that of a hundredth of what the readings suggest, or a hundredfold.
const AmountDeviation = 2.3

// weighKinds sets the weights, and the priors of the gains. Kinds of one species are biased by a third against each other.
// Another species has its own amount, which is centred on what gives its readings as many detections' worth.
func (r *Readings) weighKinds(excess []float64) {
	first := r.Kinds[slices.Index(excess, slices.Max(excess))]
	r.Species, r.excess = first.Species, floats.Sum(excess)
	for number, kind := range r.Kinds {
		scale, prior := kind.Scale, &r.Parameters[number*ParameterCount+gain]
		if kind.Species != r.Species {
			scale, prior.Width = first.Scale, AmountDeviation
		} else if kind != first {
			prior.Width = 1. / 3
		}
		r.Weight = append(r.Weight, slices.Repeat([]float64{1 / (scale * r.excess)}, kind.End-kind.First)...)
	}
}

// Draw returns a value from the prior.
func (b Prior) Draw(rng *rand.Rand) float64 { return b.Centre + b.Width*rng.NormFloat64() }

// LogDensity leaves out a constant.
func (b Prior) LogDensity(v float64) float64 {
	if b.Width == 0 {
		return 0
	}
	z := (v - b.Centre) / b.Width
	return -z * z / 2
}

// DrawAll returns a value from each prior.
func DrawAll(priors []Prior, rng *rand.Rand) (values []float64) {
	for _, b := range priors {
		values = append(values, b.Draw(rng))
	}
	return values
}

// Least returns the value of reading i that is nearest to 0, in its kind's scale.
func (r *Readings) Least(i int) float32 { return min(max(0, r.low[i]), r.high[i]) }
