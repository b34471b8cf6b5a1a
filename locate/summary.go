package locate

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/retrodict/retrodict/internal/errormodel/quasi"
	"github.com/retrodict/retrodict/internal/order"
	"github.com/retrodict/retrodict/release"
)

// commonFactor is the deviation of the logarithm of a factor on all fields, as from a wrong mixing height. No reading can reveal it.
const commonFactor = 0.3

// An emission is one pulse of one draw: an amount, released evenly between two times in steps.
type emission struct {
	from, to, amount float64
	// cut says that the pulse runs on into steps that no reading sees, which are left out.
	cut bool
}

// emissions returns what a source releases. A repeat that would stay under the noise of the readings is the prior's
// invention, and is left out.
func (c *chain) emissions(s source, weather blend, factor float64) (seen []emission) {
	var noticed [mostPulses]float64
	amount, shares := math.Exp(s.logAmount()), s.shares()
	for k := 0; s.count > 1 && k < s.count; k++ {
		c.tracer.unitSignal(c.trialTotal, &source{point: s.point, layer: s.layer, count: 1, pulses: [mostPulses]pulse{s.pulses[k]}}, weather)
		size := float32(math.Exp(s.logAmount()-c.logUnit) * shares[k])
		for i := 0; i < len(c.readings.Order) && noticed[k] < 1; i++ {
			if c.trialTotal[i] > 0 {
				ratio := c.fit.SignalToNoise(i, size*c.trialTotal[i])
				noticed[k] += ratio * ratio
			}
		}
	}
	for k, p := range s.pulses[:s.count] {
		if noticed[k] >= min(1, slices.Max(noticed[:])) {
			start, end := p.within(c.StepCount())
			if from, to := c.seenPart(&s, p); from < to {
				seen = append(seen, emission{from, to, factor * amount * shares[k] * (to - from) / (end - start), to-from < end-start})
			}
		}
	}
	return seen
}

// mostDraws is enough for the intervals. More particles than that are mostly alike.
const mostDraws = 1500

// draws returns the emissions of each source, for some of the particles.
func (m *model) draws(particles []particle, sources int, seed uint64) [][][]emission {
	c, rng := m.newChain(hypothesis{sources: sources}), rand.New(rand.NewPCG(seed, streamOfSummary))
	c.start(slices.MaxFunc(particles, byLikelihood))
	draws := make([][][]emission, sources)
	for n := range min(mostDraws, len(particles)) {
		p := &particles[n*len(particles)/min(mostDraws, len(particles))]
		factor := math.Exp(commonFactor * rng.NormFloat64())
		for k := range draws {
			draws[k] = append(draws[k], c.emissions(p.sources[k], p.weather, factor))
		}
	}
	return draws
}

func interval(values []float64, level float64) release.Interval {
	return release.Interval{Estimate: order.Quantile(values, 0.5), Lower: order.Quantile(values, (1-level)/2), Upper: order.Quantile(values, (1+level)/2)}
}

func total(draws [][]emission, level float64) release.Interval {
	sums := make([]float64, len(draws))
	for i, draw := range draws {
		for _, e := range draw {
			sums[i] += e.amount
		}
	}
	return interval(sums, level)
}

func (m *model) summarise(found *explanation, o *Options) *Result {
	r := &Result{Grid: m.Grid, Level: o.Level, Species: m.readings.Species, Readings: m.given,
		SharedError: m.readings.SharedError(), WindError: m.windError, OneOverNone: found.overNone, TwoOverOne: found.twoOverOne}
	draws := m.draws(found.particles, found.sources, o.Seed)
	for k := range draws {
		points := pointsOf(found.particles, k)
		s := Source{Probability: m.probabilityMap(points, finalSweeps), LayerProbability: make([]float64, m.Layers())}
		if found.rival != nil {
			floats.Scale(1-found.rivalShare, s.Probability)
			floats.AddScaled(s.Probability, found.rivalShare, found.rival)
		}
		s.BestX, s.BestY = m.best(points)
		s.Region = m.region(s.Probability, o.Level)
		for i := range found.particles {
			s.LayerProbability[found.particles[i].sources[k].layer] += 1 / float64(len(points))
		}
		m.describeRelease(&s, draws[k], o.Level)
		r.Sources = append(r.Sources, s)
	}
	slices.SortStableFunc(r.Sources, func(a, b Source) int { return cmp.Compare(b.Total.Estimate, a.Total.Estimate) })
	if r.Source = r.Sources[0]; len(draws) == 2 {
		r.Probability = floats.AddTo(make([]float64, m.Cells()), r.Sources[0].Probability, r.Sources[1].Probability)
		floats.Scale(0.5, r.Probability)
		r.Region = m.region(r.Probability, o.Level)
		for i := range draws[0] {
			draws[0][i] = append(draws[0][i], draws[1][i]...)
		}
		m.describeRelease(&r.Source, draws[0], o.Level)
		r.Repeated = max(r.Sources[0].Repeated, r.Sources[1].Repeated)
	}
	m.describeFit(r, found)
	return r
}

// describeRelease sets a source's amounts and times.
func (m *model) describeRelease(s *Source, draws [][]emission, level float64) {
	if s.Total = total(draws, level); m.Steps == nil {
		return
	}
	starts, ends, repeats, cuts := make([]float64, len(draws)), make([]float64, len(draws)), 0, 0
	for i, draw := range draws {
		starts[i] = math.Inf(1)
		for _, e := range draw {
			starts[i], ends[i] = min(starts[i], e.from), max(ends[i], e.to)
		}
		if len(draw) > 1 {
			repeats++
		}
		if slices.ContainsFunc(draw, func(e emission) bool { return e.cut }) {
			cuts++
		}
	}
	s.Start, s.End, s.Repeated = m.moment(interval(starts, level)), m.moment(interval(ends, level)), float64(repeats)/float64(len(draws))
	s.PartlyUnseen = float64(cuts) / float64(len(draws))
	s.Profile = make([]release.Interval, len(m.Steps))
	// A step is like the one before, unless an emission begins or ends in either.
	amounts, differs := starts, map[int]bool{0: true}
	for _, e := range slices.Concat(draws...) {
		differs[int(e.from)], differs[int(e.from)+1], differs[int(e.to)], differs[int(e.to)+1] = true, true, true, true
	}
	for step := range s.Profile {
		if !differs[step] {
			s.Profile[step] = s.Profile[step-1]
			continue
		}
		clear(amounts)
		for i, draw := range draws {
			for _, e := range draw {
				amounts[i] += e.amount * max(0, min(e.to, float64(step+1))-max(e.from, float64(step))) / (e.to - e.from)
			}
		}
		// Draws from a barely seen place have huge amounts, so each counts for no more than the total's upper end.
		for i := range amounts {
			amounts[i] = min(amounts[i], s.Total.Upper)
		}
		s.Profile[step] = interval(amounts, level)
		s.Profile[step].Estimate = stat.Mean(amounts, nil)
	}
}

func (m *model) moment(steps release.Interval) Moment {
	at := func(position float64) time.Time {
		step := min(int(position), len(m.Steps)-1)
		period := m.Steps[step]
		return period.Start.Add(time.Duration((position - float64(step)) * float64(period.Length()))).Round(min(time.Minute, period.Length()/60))
	}
	return Moment{at(steps.Estimate), at(steps.Lower), at(steps.Upper)}
}

// describeFit sets the fitted readings, and lists those that the fit misses.
func (m *model) describeFit(r *Result, found *explanation) {
	const tried = 128
	order, c := m.readings.Order, m.newChain(hypothesis{sources: found.sources})
	r.Fitted, r.Baseline, r.Detected = make([]float64, len(order)), make([]float64, len(order)), make([]bool, len(order))
	deviance, reached := make([]float64, len(order)), make([]bool, len(order))
	for n := range tried {
		c.start(found.particles[n*len(found.particles)/tried])
		c.fit.Deviances(c.trialTotal, c.total)
		for i, row := range order {
			release, baseline := c.fit.Modelled(i, c.total[i], c.baselines)
			r.Fitted[row], r.Baseline[row] = r.Fitted[row]+(release+baseline)/tried, r.Baseline[row]+baseline/tried
			r.Detected[row], deviance[row] = m.readings.Detected[i], deviance[row]+math.Abs(float64(c.trialTotal[i]))/tried
		}
	}
	for _, cell := range r.Region.Cells {
		m.eachEntry(cell, func(entries []entry) {
			for _, e := range entries {
				reached[order[e.reading]] = true
			}
		})
	}
	for row := range order {
		far := deviance[row] > quasi.FarDeviations*quasi.FarDeviations
		if r.Detected[row] && !reached[row] && (far || m.readings.Baselines == nil) {
			r.Unreached = append(r.Unreached, row)
		} else if far {
			r.Unexplained = append(r.Unexplained, row)
		}
	}
}
