package tomo

const (
	// coarsestSize bounds the first grid of the default method, and levelsSize that on which levels first act.
	coarsestSize, levelsSize = 40, 90
	// surveySize bounds the grid on which the levels are first estimated.
	surveySize = 300
	// A round takes this many conjugate-gradient steps, and a free stage ends at this tolerance.
	usualSteps, usualTolerance = 8, 4e-3
	// Where the views leave out a wedge of directions, the image settles slowly.
	wedgeSteps, wedgeTolerance = 14, 2e-3
)

// stage is the work on one grid.
type stage struct {
	data   *readings
	rounds []round
	steps  int
	// priorScale scales the weight of the prior.
	priorScale float64
	// tolerance ends the stage early: after a strict round whose step is at most this share of the image.
	tolerance float64
	// warm continues from the neighbouring slice. trial learns no column offsets, which would hide a wrong geometry.
	warm, trial bool
}

// round is one entry of a schedule.
type round struct {
	// momentum is the share of the last step that is repeated first.
	momentum float32
	// trend and strict are passed to the noise; probe counts the image's degrees of freedom afterwards.
	trend, strict, probe bool
	// loose lets new edges form on plateaus.
	loose bool
	// pull, from 0 to 1, is the strength of the preference for levels.
	pull float64
}

const mostMomentum = 0.85

// schedule returns the stages that are free of levels, and those that are bound to them. Both run from coarse grids to
// fine ones. The coarse ones settle, cheaply, the broad shapes that few or limited views determine only weakly.
func schedule(data *readings, withLevels bool) (free, bound []stage) {
	grids, steps, tolerance := pyramid(data, coarsestSize), usualSteps, usualTolerance
	if !withLevels && !allAround(data.Geometry) {
		steps, tolerance = wedgeSteps, wedgeTolerance
	}
	for i, grid := range grids {
		if !withLevels || i == 0 || grid.Size <= surveySize {
			free = append(free, freeStage(grid, steps, tolerance, grid.finest()))
		}
		if withLevels && (grid.finest() || grids[i+1].Size > levelsSize) {
			bound = append(bound, boundStage(grid, len(bound)))
		}
	}
	return free, bound
}

func freeStage(data *readings, steps int, tolerance float64, finest bool) stage {
	// A coarse grid leaves detail in the residual, which passes for noise. A milder prior keeps that from feeding on itself.
	s := stage{data: data, rounds: make([]round, 50), steps: steps, priorScale: 0.75, tolerance: tolerance}
	if finest {
		s.rounds, s.priorScale = s.rounds[:30], 1
	}
	for i := range s.rounds {
		s.rounds[i] = round{trend: i == 3, probe: finest && i == 2, strict: i >= 4}
		if i >= 2 {
			s.rounds[i].momentum = min(mostMomentum, float32(i)/float32(i+3))
		}
	}
	return s
}

// warmStage is the only one for a slice that starts from its neighbour, whose noise it inherits.
func warmStage(data *readings) stage {
	s := freeStage(data, usualSteps, usualTolerance, true)
	s.warm = true
	for i, r := range s.rounds {
		s.rounds[i] = round{momentum: r.momentum, loose: i == 0, strict: i >= 2}
	}
	return s
}

// boundStage takes the number of coarser bound stages. On each grid the pull starts from nothing, so that
// the shapes can mend what a coarser one got wrong.
func boundStage(data *readings, height int) stage {
	count := max(10, 60>>max(0, height-1))
	s := stage{data: data, rounds: make([]round, count), steps: usualSteps, priorScale: 0.6}
	if data.Size <= 2*levelsSize {
		s.steps = wedgeSteps
	}
	for i := range s.rounds {
		s.rounds[i] = round{pull: float64(i+1) / float64(count), trend: i == count/2 && height > 0, strict: i > count/2 && data.finest()}
		if i >= 2 {
			s.rounds[i].momentum = mostMomentum
		}
	}
	return s
}

func (s stage) roundCost() float64 { return float64(s.data.Size) * float64(len(s.data.values)) }
