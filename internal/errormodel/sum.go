package errormodel

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/ablation"
	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/nearest"
)

// weightedSum is the one reading, made of all of a kind's, that decides the size of a release.
//
// A transport error moves material but makes none. Least squares shrinks a release whose plume is modelled in the wrong
// place, and a sum does not. Its error is split in two: a part that the likelihood holds, and a part that is free,
// which acts as a factor on the whole release and is drawn apart.
type weightedSum struct {
	// A reading weighs signal/(own variance + dispersion·|signal|): by its precision where nothing is shared, and evenly where much is.
	dispersion float64
	modelled   float64
	held, free float64
	// parts splits the free variance among the parameters.
	parts parameters
	// sampling is the variance that the shared error would give if it were not shared.
	sampling float64
	// concentration is one over the effective number of stations in the sum, or 0 where they have no positions.
	concentration float64
}

// mostHeld is the largest relative error that a normal likelihood may hold. A larger one is skewed, and never reaches 0.
const mostHeld = 0.07

func (w *weightedSum) weight(r *reading, s *sizes) float64 {
	if r.faulty {
		return 0
	}
	return r.shape[proportional] / (s.ownVariance(r) + r.censoring + w.dispersion*math.Abs(r.shape[proportional]))
}

func (k *kind) weightedSum() (w weightedSum) {
	s, weights, signal := k.sizes(), make([]float64, len(k.readings)), 0.0
	for i := range k.readings {
		weights[i], signal = math.Copysign(1, k.readings[i].signal), signal+math.Abs(k.readings[i].signal)
	}
	if signal == 0 {
		return w
	}
	w.dispersion = 10 * beyondInstruments(s.own[proportional]+s.own[root]) * k.typical
	for c := floor + 1; c < shapeCount; c++ {
		w.dispersion += k.sharedSum(&s, weights, c) / signal
	}
	// A floor beyond the instruments' noise is a plume that strayed, and so a part of the release.
	noise := min(1, 4*k.instrument*k.instrument/(s.own[floor]+s.shared[floor]))
	byPlace := map[nearest.Point]float64{}
	for i := range k.readings {
		r := &k.readings[i]
		u := w.weight(r, &s)
		if place := r.place.Scaled(1, 0); k.located && r.signal != 0 {
			w.concentration += u * r.signal * (u*r.signal + 2*byPlace[place])
			byPlace[place] += u * r.signal
		}
		weights[i], w.modelled = u, w.modelled+u*r.signal
		w.held += u * u * (r.Known + r.censoring + leastVariance)
		w.sampling += u * u * s.sharedVariance(r)
		for c := range ownCount {
			w.parts[c] += u * u * s.own[c] * r.shape[c] * r.shape[c]
		}
	}
	if !(w.modelled*w.modelled > 0) {
		return weightedSum{}
	}
	w.concentration /= w.modelled * w.modelled
	for c := range shapeCount {
		w.parts[ownCount+c] = k.sharedSum(&s, weights, c)
	}
	hold := func(c int, share float64) { w.held, w.parts[c] = w.held+share*w.parts[c], (1-share)*w.parts[c] }
	hold(floor, noise)
	hold(ownCount+floor, noise)
	share := 1 / (1 + floats.Sum(w.parts[:ownCount])/(mostHeld*mostHeld*w.modelled*w.modelled))
	for c := range ownCount {
		hold(c, share)
	}
	for _, part := range w.parts {
		w.free += part
	}
	return w
}

// sharedSum returns the variance that one shape of the shared error gives to a weighted sum of the readings.
// It takes the pairs of a systematic sample, in which each reading counts by its share of the sum.
func (k *kind) sharedSum(s *sizes, weights []float64, shape int) (variance float64) {
	const sampled = 128
	var total, reached float64
	for i := range k.readings {
		total += math.Abs(weights[i] * k.readings[i].shape[shape])
	}
	var places []nearest.Point
	var amounts []float64
	for i := 0; total > 0 && i < len(k.readings); i++ {
		amount, before := weights[i]*k.readings[i].shape[shape], math.Round(reached)
		reached += math.Abs(amount) / total * sampled
		if count := math.Round(reached) - before; count > 0 {
			places, amounts = append(places, k.readings[i].place.Scaled(s.decay[0], s.decay[1])), append(amounts, math.Copysign(count*total/sampled, amount))
		}
	}
	for i := range places {
		pairs := amounts[i] / 2
		for j := range i {
			pairs += amounts[j] / (1 + places[i].SquareTo(&places[j]))
		}
		variance += 2 * amounts[i] * pairs
	}
	return s.shared[shape] * max(variance, leastVariance*leastVariance)
}

// relativeVariance is that of the logarithm of the size that this kind alone gives the release.
func (w *weightedSum) relativeVariance() float64 {
	const unknown = 100
	if w.modelled == 0 {
		return unknown
	}
	return min((w.held+w.free)/(w.modelled*w.modelled), unknown)
}

// factorVariance is the relative variance of the free part. The correlation overstates the shared error's, since
// what is missing in one place turns up in another: it moves the sum by mostShared at most, and by what falls between the stations.
// One or two stations cannot show a misplaced plume at all, so they are allowed one whatever they show.
func (w *weightedSum) factorVariance() float64 {
	const mostShared = 0.15
	square := w.modelled * w.modelled
	own, shared := floats.Sum(w.parts[:ownCount])/square, floats.Sum(w.parts[ownCount:])/square
	return own + shared/(1+shared/(mostShared*mostShared+3*w.sampling/square)) + math.Pow(hiddenShare*w.concentration, 2)
}

// pinSums takes the free part of each sum's error out of normal equations, by adding a row to their slope and, through add, to their curvature.
func (m *Model) pinSums(slope []float64, add func(row []float64)) {
	for number := range m.kinds {
		if k := &m.kinds[number]; k.sum.free > 0 && m.omitted != ablation.Sum {
			m.addSum(k, func(*reading) float64 { return 1 }, 1/k.sum.held-1/(k.sum.held+k.sum.free), math.Inf(1), slope, add)
		}
	}
}

// pinPhases does the like, but loosely, for the readings of each phase of the release. A normal error in proportion to the
// signal could otherwise be minus the whole of it, and so explain a second puff away. A phase is never pulled above its anchor.
func (m *Model) pinPhases(slope []float64, add func(row []float64)) {
	// A phase lasts two of the signal's time scales. To vanish, it would have to be six deviations off.
	const mostPhases, phaseError = 16, 0.17
	sizes, moments := make([]float64, len(m.blurred)), make([]float64, len(m.blurred))
	for j, v := range m.blurred {
		sizes[j], moments[j] = math.Abs(v), math.Abs(v)*float64(m.unknowns.Position(dataset.Time, j))
	}
	signal, when := m.apply(m.m, sizes), m.apply(m.m, moments)
	for number := range m.kinds {
		k := &m.kinds[number]
		s, length := k.sizes(), max(2*k.timeScale, float64(m.unknowns.Steps())/mostPhases)
		var middle, weights float64
		for i := range k.readings {
			middle, weights = middle+when[k.readings[i].Row], weights+signal[k.readings[i].Row]
		}
		// Each reading is shared between two phases, counted from the release's middle, so that nothing hangs on where one ends.
		place := make([]float64, len(m.all))
		var modelled, noise [2*mostPhases + 2]float64
		for i := range k.readings {
			r := &k.readings[i]
			place[r.Row] = mostPhases + min(max((when[r.Row]/cmp.Or(signal[r.Row], 1)-middle/cmp.Or(weights, 1))/length, -mostPhases), mostPhases)
			u, first := k.sum.weight(r, &s), int(place[r.Row])
			for next, share := range [2]float64{float64(first+1) - place[r.Row], place[r.Row] - float64(first)} {
				modelled[first+next] += share * u * r.shape[proportional]
				noise[first+next] += share * u * share * u * (r.Known + r.censoring + s.own[floor])
			}
		}
		for phase, size := range modelled {
			// The second term lets go of phases too small to matter, which are mostly a plume that strayed.
			if spread := phaseError * (size + typicalError*k.sum.modelled); size > 0 && k.sum.free > 0 {
				share := func(r *reading) float64 { return 1 - math.Abs(place[r.Row]-float64(phase)) }
				m.addSum(k, share, 1/(noise[phase]+spread*spread), size, slope, add)
			}
		}
	}
}

// addSum adds the weighted sum of a share of each of a kind's readings as one more reading, but takes no more than most of it.
func (m *Model) addSum(k *kind, share func(*reading) float64, precision, most float64, slope []float64, add func(row []float64)) {
	n, s, measured := m.unknowns.Len(), k.sizes(), 0.0
	row, weights := make([]float64, len(slope)), make([]float64, len(m.all))
	for i := range k.readings {
		if r := &k.readings[i]; share(r) > 0 {
			u := share(r) * math.Sqrt(precision) * k.sum.weight(r, &s)
			weights[r.Row], measured = u*k.perUnit(), measured+u*(r.target-r.offset)
			m.nuisance.addGain(row[n:], u, r)
		}
	}
	m.m.Adjoint(row[:n], weights)
	dense.Axpy(slope, min(measured, most*math.Sqrt(precision)), row)
	add(row)
}
