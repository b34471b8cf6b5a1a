package locate

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/errormodel"
	"github.com/retrodict/retrodict/internal/order"
)

// The parameters of one kind's errors, all logarithms, in the kind's scale. Around a modelled reading m the variance is
// (√(σ² + floor²) + proportional·m)² + root·m. The gain is the kind's bias against the others.
const (
	floor = iota
	root
	proportional
	gain
	parameterCount
)

// A belief is a normal prior on one number. With heavier tails, "all errors and no release" would cost too little.
type belief struct{ centre, width float64 }

// A class is the readings that the likelihood cannot tell apart, such as all non-detections under one limit.
type class struct {
	kind, baseline   int
	low, high, known float64
	// suspect marks the largest detections, which may be faulty.
	suspect bool
}

// readings are the measurements as the likelihood needs them, with the priors of their errors and baselines.
type readings struct {
	*dataset.Measurements
	kinds   []errormodel.Kind
	classes []class
	sizes   []float64 // the number of readings in each class
	classOf []int32

	detected   []bool
	detections int
	// weight is each reading's part in a source's strength, per unit modelled.
	weight []float64
	// species is the one whose amounts are reported.
	species string

	errors []belief
	// baselines holds one for each kind, or with a background for each station of each kind. It is nil if all are 0.
	baselines []belief
}

// detectionsPerFault bounds the faulty readings. More than that is a wrong model, not wrong readings.
const detectionsPerFault = 20

func (r *readings) count() int { return len(r.Value) }

func newReadings(m *dataset.Measurements, background bool) *readings {
	prepared := errormodel.Prepare(m.Value, m.Details)
	count := len(m.Value)
	r := &readings{Measurements: m, kinds: prepared.Kinds, classOf: make([]int32, count), detected: make([]bool, count), weight: make([]float64, count)}
	numbers, excess := map[class]int32{}, make([]float64, len(r.kinds))
	for number, kind := range r.kinds {
		all := prepared.All[kind.First:kind.End]
		baselineOf, noise := r.addBaselines(all, background)
		var overs []float64
		over := func(i int) float64 { return all[i].Low - r.baselines[baselineOf[i]].centre }
		for i, reading := range all {
			// A detection stands two deviations over its baseline: those that it states, and those of a background.
			variance := reading.Known
			if background {
				variance += math.Pow(r.baselines[baselineOf[i]].width, 2)
			}
			if r.detected[reading.Row] = over(i) > 2*math.Sqrt(variance); r.detected[reading.Row] {
				overs = append(overs, over(i))
			}
		}
		// The suspects count as the largest of the others, so that a fault does not set the priors.
		slices.Sort(overs)
		largest, suspects := 0.0, (len(overs)+detectionsPerFault-1)/detectionsPerFault
		for _, v := range overs {
			largest = overs[max(0, len(overs)-suspects-1)]
			excess[number] += min(v, largest)
		}
		for i, reading := range all {
			c := class{number, baselineOf[i], reading.Low, reading.High, reading.Known, r.detected[reading.Row] && over(i) > largest}
			if _, known := numbers[c]; !known {
				numbers[c], r.classes, r.sizes = int32(len(r.classes)), append(r.classes, c), append(r.sizes, 0)
			}
			r.classOf[reading.Row] = numbers[c]
			r.sizes[numbers[c]]++
		}
		r.detections += len(overs)
		r.errors = append(r.errors, typicalErrors(all, noise, cmp.Or(excess[number], 1)/float64(max(len(overs), 1)))...)
	}
	if !slices.ContainsFunc(r.baselines, func(b belief) bool { return b.width > 0 }) {
		r.baselines = nil
	}
	r.weighKinds(excess)
	return r
}

// typicalErrors is the prior of a kind's errors. The floor is a third of the detection limit, or else the noise that the
// quiet readings show, or else unknown within wide bounds. The other parts are a third of a typical detection each.
func typicalErrors(all []errormodel.Reading, noise, typical float64) []belief {
	var limits, sigmas []float64
	for _, reading := range all {
		if reading.Low < reading.High && !math.IsInf(reading.High, 1) {
			limits = append(limits, reading.High)
		} else if reading.Known > 0 {
			sigmas = append(sigmas, math.Sqrt(reading.Known))
		}
	}
	errors := []belief{floor: {math.Log(typical / 30), 2}, root: {math.Log(typical / 9), 1.5}, proportional: {math.Log(1. / 3), 0.7}, gain: {}}
	switch {
	case limits != nil:
		errors[floor] = belief{math.Log(order.Quantile(limits, 0.5) / errormodel.LimitDeviations), 1}
	case sigmas != nil:
		errors[floor] = belief{math.Log(order.Quantile(sigmas, 0.1) / 3), 1}
	case noise > 0:
		errors[floor] = belief{math.Log(noise), 1}
	}
	return errors
}

// addBaselines adds the priors of one kind's baselines. It returns which one each reading has, and the noise of the quiet readings.
func (r *readings) addBaselines(all []errormodel.Reading, background bool) (baselineOf []int, noise float64) {
	var stations [][]float64
	numbers := map[string]int{}
	for _, reading := range all {
		name := ""
		if background && r.Station != nil {
			name = r.Station[reading.Row]
		}
		if _, known := numbers[name]; !known {
			numbers[name], stations = len(stations), append(stations, nil)
		}
		stations[numbers[name]] = append(stations[numbers[name]], reading.Nearest(0))
		baselineOf = append(baselineOf, len(r.baselines)+numbers[name])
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
		r.baselines = append(r.baselines, belief{max(lowest[0], 0) / 2, max(lowest[0], 0) / 2})
		return baselineOf, 0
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
		r.baselines = append(r.baselines, belief{common + share*gap + noise/2, math.Sqrt(share*own + noise*noise)})
	}
	return baselineOf, noise
}

// weighKinds sets the weights, and the priors of the gains. Kinds of one species are biased by a third against each other.
// Another species has its own amount, which is centred on what gives its readings as many detections' worth.
func (r *readings) weighKinds(excess []float64) {
	first, total := 0, 0.0
	for number := range r.kinds {
		if total += excess[number]; excess[number] > excess[first] {
			first = number
		}
	}
	r.species = r.kinds[first].Species
	for number, kind := range r.kinds {
		switch prior := &r.errors[number*parameterCount+gain]; {
		case number == first:
		case kind.Species == r.species:
			prior.width = 1. / 3
		default:
			*prior = belief{math.Log(kind.Scale / r.kinds[first].Scale), strengthDeviation}
		}
	}
	for row, c := range r.classOf {
		number := r.classes[c].kind
		r.weight[row] = math.Exp(r.errors[number*parameterCount+gain].centre) / r.kinds[number].Scale / total
	}
}

func (b belief) draw(rng *rand.Rand) float64 { return b.centre + b.width*rng.NormFloat64() }

func (b belief) logDensity(v float64) float64 {
	if b.width == 0 {
		return 0
	}
	z := (v - b.centre) / b.width
	return -z * z / 2
}

func drawAll(beliefs []belief, rng *rand.Rand) (values []float64) {
	for _, b := range beliefs {
		values = append(values, b.draw(rng))
	}
	return values
}
