package forecast

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat/distuv"
)

// typicalError is that of a transport model, as a share of the signal, where no reading has shown it.
const typicalError = 0.5

// typicalWorth is the number of readings that this assumption is worth.
const typicalWorth = 10

// spread holds the errors that forecasts made, for a ladder of expected levels. They are far from normal: most are
// 0 where nothing is expected, and a plume's edge is missed or hit.
type spread struct {
	rungs []float64
	// errors has, for each rung, evenly spaced quantiles of the error over the root of its unexplained share, in scattered order.
	errors [][scenarios]float64
}

// calibrate gives each rung the errors of the trials that expected about the same, and the typical error where those are few.
func (f *field) calibrate(trials []trial) {
	slices.SortStableFunc(trials, func(a, b trial) int { return cmp.Compare(a.expected, b.expected) })
	student, top := distuv.StudentsT{Sigma: 1, Nu: 4}, 0.0
	var typical [scenarios]float64
	for k := range typical {
		typical[k] = student.Quantile((float64(k) + 0.5) / scenarios)
	}
	if len(trials) > 0 {
		top = trials[len(trials)-1].expected
	}
	// Rungs are close where the floor gives way to the signal, and go on past the highest trial.
	for rung := 0.0; len(f.rungs) == 0 || f.rungs[len(f.rungs)-1] < top+2*reach; rung += 0.02 + rung/10 {
		// The nearest trials count, but none that expected much more or less.
		from := sort.Search(len(trials), func(i int) bool { return trials[i].expected >= rung })
		to := from
		for gap := 0.0; gap < reach && to-from < len(trials); {
			below, above := math.Inf(1), math.Inf(1)
			if from > 0 {
				below = rung - trials[from-1].expected
			}
			if to < len(trials) {
				above = trials[to].expected - rung
			}
			if gap = min(below, above); gap >= reach || to-from >= mostAlike && gap > 0.01 {
				break
			} else if below < above {
				from--
			} else {
				to++
			}
		}
		var errors []float64
		for _, t := range trials[from:to] {
			errors = append(errors, (f.measured[t.reading]-t.expected)/math.Sqrt(t.unexplained))
		}
		slices.Sort(errors)
		trust, assumed := float64(len(errors))/float64(len(errors)+typicalWorth), math.Hypot(f.noise/math.Cosh(rung), typicalError*math.Tanh(rung))
		var quantiles [scenarios]float64
		for k := range quantiles {
			// Reversing its bits scatters the order, so that errors pair with scenarios as if at random.
			at := int(bits.Reverse8(uint8(k ^ k/resumedOneIn)))
			if quantiles[k] = (1 - trust) * assumed * typical[at]; len(errors) > 0 {
				quantiles[k] += trust * errors[(2*at+1)*len(errors)/(2*scenarios)]
			}
		}
		f.rungs, f.errors = append(f.rungs, rung), append(f.errors, quantiles)
	}
}

// A rung takes its errors from up to mostAlike trials, within a factor of e^reach.
const mostAlike, reach = 150, 1.5

// errorsAt returns those of the rung nearest under a level.
func (s *spread) errorsAt(level float64) *[scenarios]float64 {
	return &s.errors[max(0, sort.SearchFloat64s(s.rungs, level)-1)]
}
