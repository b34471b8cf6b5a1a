package profile

import (
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/kernel/dense"
)

// How often a sweep makes each move leaves the distribution as it is. So the rates follow a first estimate, and what each move has yielded.

// precise is the signal-to-noise ratio from which a step can hardly move without others.
const precise = 4

// leastShare is the part of its rate that a dark step, or a move that yields little, keeps.
const leastShare = 0.1

// For each move: its tries a sweep at a step that is only seen, those at a precise step, and about how long one takes.
var (
	plainRates   = [moveCount]float64{repatterning: 1. / 8, regrowing: 1, rescaling: 1. / 3, exchanging: 1, movingHeights: 1}
	preciseRates = [moveCount]float64{repatterning: 1, redrawingLevels: 1. / 12, regrowing: 1, rescaling: 1. / 3, exchanging: 1, movingHeights: 1}
	costs        = [movingHeights]float64{repatterning: 2, redrawingLevels: 10, regrowing: 1, rescaling: 2, exchanging: 0.5}
)

// A yield is what the tries of one move at precise steps have changed: the sum of the squares, in deviations of the noise.
type yield struct{ tries, travelled float64 }

// Attend makes the sweeps of some chains visit less often the steps that, in the given estimate, add little to the readings.
// Most of a long profile is such steps. At the precise ones, they make less often the moves that have yielded little since the last call.
// An estimate that cannot yet tell where the release is absent asks for attention everywhere.
func Attend(chains []*Chain, estimate []float64, everywhere bool) {
	const reach = 2
	lead := chains[0]
	signals, strongest := dense.New(len(lead.families), len(lead.families[0].steps)), 0.0
	for k, f := range lead.families {
		for t := range f.steps {
			signals.Row(k)[t], _ = lead.weigh(f, t, estimate)
			strongest = max(strongest, signals.At(k, t))
		}
	}
	for k, f := range lead.families {
		for t := 0; strongest > 0 && t < len(f.steps); t++ {
			nearby := slices.Max(signals.Row(k)[max(0, t-reach):min(len(f.steps), t+reach+1)])
			if f.attention[t] = max(leastShare, nearby/min(1, strongest/2)); everywhere {
				f.attention[t] = max(1, f.attention[t])
			}
		}
		shares, edges := sharesOfMoves(chains, k), lead.edges(f, estimate)
		for t, attention := range f.attention {
			for kind := range moveCount {
				if f.rates[t][kind] = plainRates[kind] * min(1, attention); attention > precise {
					f.rates[t][kind] = preciseRates[kind] * shares[kind]
				}
			}
			if attention > precise {
				f.rates[t][repatterning] *= edges[t]
			}
			if f.layers == 0 {
				f.rates[t][movingHeights] = 0
			}
		}
		for _, c := range chains {
			c.families[k].attention, c.families[k].rates, c.families[k].yields = f.attention, f.rates, [moveCount]yield{}
		}
	}
}

// sharesOfMoves compares each move's yield for its cost with the best one's. None is given up, since each has ways that the others lack.
func sharesOfMoves(chains []*Chain, family int) (shares [moveCount]float64) {
	for kind, cost := range costs {
		var sum yield
		for _, c := range chains {
			y := c.families[family].yields[kind]
			sum = yield{sum.tries + y.tries, sum.travelled + y.travelled}
		}
		shares[kind] = sum.travelled / (cost * max(sum.tries, 1))
	}
	best := slices.Max(shares[:])
	for kind, share := range shares {
		if shares[kind] = 1; kind < len(costs) && best > 0 {
			shares[kind] = max(share/best, leastShare)
		}
	}
	return shares
}

// edges weighs the precise steps, with a mean of 1, by how much the estimate jumps beside them. That is where the pattern is in doubt.
func (c *Chain) edges(f *family, estimate []float64) []float64 {
	const calm = 0.05
	jumps := make([]float64, len(f.steps)+2) // into each step
	for t := 1; t < len(f.steps); t++ {
		now, perUnit := c.weigh(f, t, estimate)
		before, perUnitBefore := c.weigh(f, t-1, estimate)
		if a, b := now/perUnit, before/perUnitBefore; a+b > 0 {
			jumps[t] = min(1, 2*math.Abs(a-b)/max(a, b)) * min(1, max(now, before))
		}
	}
	weights, sum, count := make([]float64, len(f.steps)), 0.0, 0.0
	for t, attention := range f.attention {
		if attention > precise {
			weights[t] = calm + math.Pow(slices.Max(jumps[t:t+3]), 2)
			sum, count = sum+weights[t], count+1
		}
	}
	for t := range weights {
		weights[t] *= count / max(sum, calm)
	}
	return weights
}
