package locate

import (
	"time"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/release"
	"github.com/retrodict/retrodict/transport"
)

// Result is the posterior of a release's place, time and amount. Its maps have one value for each cell of the grid.
type Result struct {
	transport.Grid
	// Source is all that was released. With two sources, its map is the mean of theirs, its amounts are the sums,
	// and its best place and its layers are those of the first.
	Source
	// Sources holds the one source, or two where they explain the readings decisively better, the larger release first.
	Sources []Source
	// Level is the probability of every region and interval.
	Level float64
	// Unit is that of the amounts, if the fields state it. Species is what they are amounts of, if the readings name it.
	Unit, Species string

	// Sites holds the sites that were given, the most probable first, and NoneOfThese the probability that no source is at one.
	Sites       []RankedSite
	NoneOfThese float64

	// Correlation is each cell's best rank correlation, over the steps, between the readings and its sensitivities in the
	// lowest layer. It is NaN in a cell that reaches no detection from there.
	Correlation []float64
	// FieldOfRegard is the share of the detections that each cell can reach.
	FieldOfRegard []float64

	// Readings are those that were used, and Rows their positions among those that were given.
	Readings *dataset.Measurements
	Rows     []int
	Detected []bool
	// Fitted is the posterior mean of each reading, of which Baseline is the background or offset.
	Fitted, Baseline []float64
	// Unreached lists the detections that nothing in the region can reach, and Unexplained the other readings that lie far from their fit.
	Unreached, Unexplained []int

	// SharedError is the part of the errors' variance that nearby readings share, and WindError the trajectories' error that was allowed for.
	SharedError, WindError float64
	// OneOverNone and TwoOverOne are the natural logarithms of the Bayes factors between those numbers of sources.
	OneOverNone, TwoOverOne float64
	Warnings                []retrodict.Warning
}

// Source is the posterior of a release.
type Source struct {
	// Probability is the map, which adds up to 1.
	Probability []float64
	// BestX and BestY give the place that is nearest to the source on average.
	BestX, BestY float64
	Region       Region
	// LayerProbability has an entry for each layer.
	LayerProbability []float64
	// Total is the amount, over all places that the source may have. For a steady release it is the rate.
	Total release.Interval

	// The rest is unset for a steady release. Profile has the amount in each step, with the mean as its estimate.
	Start, End Moment
	Profile    []release.Interval
	// Repeated is the probability that the release came in several pulses.
	Repeated float64
	// PartlyUnseen is the probability that it began before, or ended after, the steps that the readings see. Amounts and times leave those out.
	PartlyUnseen float64
}

// Region is the fewest cells that hold the level.
type Region struct {
	// Cells are in the order of falling probability.
	Cells []int
	// Area is in m².
	Area float64
}

// Moment is the median of a time, and its interval.
type Moment struct{ Estimate, Lower, Upper time.Time }

// RankedSite is a site with its posterior.
type RankedSite struct {
	Site
	// Probability is that of a source lying here. It is NaN for a site off the grid.
	Probability float64
	// Total is the amount if one does. It is NaN where nothing from here reaches a detection.
	Total release.Interval
}
