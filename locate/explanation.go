package locate

import (
	"cmp"
	"context"
	"math"
)

// The logarithms of two Bayes factors. At 10 a second source is reported: under a typical power of the likelihood,
// that is Jeffreys' decisive 100. From 3 on the map allows for one, against the prior odds of a single source.
var decisive, possible = math.Log(10), math.Log(3)

const oddsOfOne = 30

// An explanation is a sample of the posterior, for the number of sources that the readings call for.
type explanation struct {
	particles []particle
	sources   int
	// overNone and twoOverOne are logarithms of Bayes factors.
	overNone, twoOverOne float64
	// rival, unless nil, is the map of two sources where one is reported though two are possible. It has its share of the map.
	rival      []float64
	rivalShare float64
}

// work is the chains of a sampler, times the cost of one in readings. Tests lower it.
var work = 16000

// affordableChains keeps the work about the same however many detections there are. Many make the posterior simple.
func (m *model) affordableChains() int {
	costly := m.readings.Detections
	if m.readings.Baselines != nil {
		costly = len(m.readings.Order)
	}
	return work / (200 + costly)
}

func (m *model) effort() effort { return effort{chains: max(24, m.affordableChains()), sweeps: 8} }

// explain weighs no source, one and two against each other, and samples the posterior of one or of two.
func (m *model) explain(ctx context.Context, o *Options) (*explanation, error) {
	e := m.effort()
	none := m.newSampler(hypothesis{}, effort{24, 4}, o.Seed, 0)
	one := m.newSampler(hypothesis{sources: 1}, e, o.Seed, 1)
	two := m.newSampler(hypothesis{sources: 2}, effort{max(24, e.chains/2), e.sweeps}, o.Seed, 2)
	if err := m.learnSharedErrors(ctx); err != nil {
		return nil, err
	}
	if err := one.raise(ctx); err != nil || one.particles == nil {
		return nil, cmp.Or(err, errUnreachable)
	}
	o.Progress(0.3)
	if err := cmp.Or(none.raise(ctx), two.raise(ctx)); err != nil {
		return nil, err
	}
	// Two sources are harder to find than one, and a search that falls short understates their evidence. So a hint of them gets a closer look.
	if closer := (effort{2 * m.affordableChains(), e.sweeps}); two.logEvidence > one.logEvidence && closer.chains > 2*two.chains {
		two = m.newSampler(two.hypothesis, closer, o.Seed, 2)
		if err := two.raise(ctx); err != nil {
			return nil, err
		}
	}
	// And a search for one that falls short would invent a second, so a lead of two has to outlast another.
	if two.logEvidence > one.logEvidence+possible {
		again := m.newSampler(one.hypothesis, e, o.Seed, streamOfSecondSearch)
		if err := again.raise(ctx); err != nil {
			return nil, err
		} else if again.logEvidence > one.logEvidence {
			one = again
		}
	}
	o.Progress(0.6)
	found := &explanation{sources: 2, overNone: one.logEvidence - none.logEvidence, twoOverOne: two.logEvidence - one.logEvidence}
	var err error
	if found.twoOverOne > possible {
		if found.particles, err = two.finish(ctx, e.chains); err != nil {
			return nil, err
		}
		both, apart := m.tellApart(found.particles)
		if apart && found.twoOverOne > decisive && found.overNone+found.twoOverOne > 2*decisive {
			return found, nil
		}
		found.rival, found.rivalShare = both, min(0.5, 1/(1+oddsOfOne*math.Exp(-found.twoOverOne)))
	}
	found.sources = 1
	found.particles, err = one.finish(ctx, e.chains)
	return found, err
}
