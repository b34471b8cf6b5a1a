package bayes

import "math"

// accelerator extrapolates the loop's state along its path, by the squared scheme of Varadhan and Roland (2008),
// on the logarithms of all that must stay positive. A cycle is a jump, some steps to let the fast parts of the state
// recover, and two steps that measure the path.
type accelerator struct {
	state    []float64
	positive int          // the first so many entries
	path     [3][]float64 // the last three states
	steps    int          // since the last jump
	reach    float64      // the longest jump allowed, in steps

	// What a bad jump falls back to.
	fallback []float64
	pace     float64 // squared length of the step before the jump; 0 without a jump to judge
}

const (
	cycleSteps = 4
	leastReach = 4
	// No precision moves by more than a factor of e in one jump, which could carry the loop to another fixed point.
	longestMove = 1
)

func newAccelerator(s hyperState) *accelerator {
	n := len(s.all)
	return &accelerator{
		state: s.all, positive: n - len(s.link), reach: leastReach, fallback: make([]float64, n),
		path: [3][]float64{make([]float64, n), make([]float64, n), make([]float64, n)},
	}
}

// afterStep may move the state, and reports whether it did.
func (a *accelerator) afterStep() bool {
	a.steps++
	slot := a.steps - cycleSteps + 2
	if slot < 0 {
		return false
	}
	for i, v := range a.state {
		if a.path[slot][i] = v; i < a.positive {
			a.path[slot][i] = math.Log(max(v, math.SmallestNonzeroFloat64))
		}
	}
	if slot < 2 {
		return false
	}
	a.steps = 0
	var pace, bend float64
	for i := range a.state {
		first, second := a.path[1][i]-a.path[0][i], a.path[2][i]-a.path[1][i]
		pace, bend = pace+first*first, bend+(second-first)*(second-first)
	}
	// The safeguard: a jump that left the loop much further from rest than before is taken back.
	if a.pace > 0 && !(pace <= 100*a.pace) {
		return a.retreat()
	}
	a.pace = 0
	length := math.Sqrt(pace / bend)
	if !(length > 1) {
		return false
	}
	if length > a.reach {
		length, a.reach = a.reach, 2*a.reach
	}
	copy(a.fallback, a.state)
	a.pace = pace
	for i := range a.state {
		first, second := a.path[1][i]-a.path[0][i], a.path[2][i]-a.path[1][i]
		move := min(max((2*length-1)*first-second+length*length*(second-first), -longestMove), longestMove)
		if i < a.positive {
			a.state[i] *= math.Exp(move)
		} else {
			a.state[i] += move
		}
	}
	return true
}

// retreat takes back the last jump, and reports whether there was one.
func (a *accelerator) retreat() bool {
	if a.pace == 0 {
		return false
	}
	copy(a.state, a.fallback)
	a.steps, a.pace, a.reach = 0, 0, max(leastReach, a.reach/4)
	return true
}

// leap replaces the precisions that the last step found by MacKay's update, which has the same fixed points. It takes
// an unknown that is not needed to zero geometrically, where the plain one needs thousands of steps. It holds
// for signed unknowns without links. Used gives the precisions that the step started from.
func (l *loop) leap(used []float64) {
	prior, precision := l.prior, l.state.precision
	var determined, squares float64
	for j, v := range l.departure {
		determined, squares = determined+max(0, 1-used[j]*l.gaussian.at(j, j)), squares+v*v
		precision[j] = (2*prior.Alpha0 + determined) / (2*prior.Beta0 + squares)
		if prior.tying == free {
			determined, squares = 0, 0
		}
	}
	for j := 0; prior.tying == tied && j < prior.n; j++ {
		precision[j] = precision[prior.n-1]
	}
}
