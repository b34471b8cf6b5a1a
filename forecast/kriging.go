package forecast

import (
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/nearest"
	"github.com/retrodict/retrodict/internal/parallel"
)

// neighbourCount is the number of readings that correct a forecast.
const neighbourCount = 16

// kriging interpolates the readings' errors, whose correlation is shared·e^−d at a distance of d lengths.
type kriging struct {
	perSpace, perTime float64 // 1/length
	shared            float64
	// smoothing is the share of the modelled pattern between neighbours that the readings do not follow.
	smoothing float64
	tree      *nearest.Tree // nil where readings have no place
}

// weights are those of the readings around one place.
type weights struct {
	neighbours [neighbourCount]int32
	weight     [neighbourCount]float64
	count      int
	// unexplained is the share of the error's variance that they leave.
	unexplained float64
}

func (k *kriging) correlation(a, b *nearest.Point) float64 {
	return k.shared * math.Exp(-math.Sqrt(a.SquareTo(b)))
}

func (w *weights) find(search *nearest.Search, at *nearest.Point) {
	search.Find(at, w.neighbours[:])
	if w.count = slices.Index(w.neighbours[:], -1); w.count < 0 {
		w.count = neighbourCount
	}
}

// solve finds the weights of the neighbours. The matrix is too small for the kernels of package dense.
func (w *weights) solve(k *kriging, places []nearest.Point, at nearest.Point) {
	var lower [neighbourCount][neighbourCount]float64
	var points [neighbourCount]nearest.Point
	at, w.unexplained = at.Scaled(k.perSpace, k.perTime), 1
	for i, neighbour := range w.neighbours[:w.count] {
		points[i] = places[neighbour].Scaled(k.perSpace, k.perTime)
		row, diagonal, pull := &lower[i], 1.0, k.correlation(&points[i], &at)
		for j := range i {
			v := k.correlation(&points[i], &points[j])
			for l, u := range lower[j][:j] {
				v -= u * row[l]
			}
			row[j] = v * lower[j][j]
			diagonal, pull = diagonal-row[j]*row[j], pull-row[j]*w.weight[j]
		}
		row[i] = 1 / math.Sqrt(diagonal)
		w.weight[i] = pull * row[i]
		w.unexplained -= w.weight[i] * w.weight[i]
	}
	for i := w.count - 1; i >= 0; i-- {
		for j := i + 1; j < w.count; j++ {
			w.weight[i] -= lower[j][i] * w.weight[j]
		}
		w.weight[i] *= lower[i][i]
	}
}

// correct turns a row's modelled levels, from the given column on, into those to expect: the neighbours' errors
// carry over, and the modelled pattern between them is smoothed.
func (f *field) correct(levels []float64, column int, w *weights) {
	var sum, measured float64
	for i, neighbour := range w.neighbours[:w.count] {
		sum, measured = sum+w.weight[i], measured+w.weight[i]*f.measured[neighbour]
	}
	for k, v := range levels {
		levels[k] = v*(1-f.smoothing*sum) + measured
	}
	for i, neighbour := range w.neighbours[:w.count] {
		dense.Axpy(levels, (f.smoothing-1)*w.weight[i], f.modelled.Row(int(neighbour))[column:][:len(levels)])
	}
}

// trial is a reading as it would have been forecast without its station.
type trial struct {
	weights
	reading  int
	expected float64
}

// mostTrials is the number of readings that the parameters are chosen on.
const mostTrials = 500

// learnKriging chooses the parameters that best forecast each station from the others, and returns those forecasts.
func (f *field) learnKriging(located, timed bool) []trial {
	trials := make([]trial, len(f.measured))
	var telling []trial
	for i := range trials {
		trials[i] = trial{weights: weights{unexplained: 1}, reading: i, expected: f.modelled.At(i, estimateColumn)}
		if max(math.Abs(f.measured[i]), math.Abs(trials[i].expected)) > 3*f.noise+0.1 {
			telling = append(telling, trials[i])
		}
	}
	if !located || len(telling) == 0 {
		return trials
	}
	for i := 0; len(telling) > mostTrials && i < mostTrials; i++ {
		telling[i] = telling[i*len(telling)/mostTrials]
	}
	telling = telling[:min(len(telling), mostTrials)]
	_, perSpace := nearest.Spread(f.places, 0, nearest.Time)
	_, perTime := nearest.Spread(f.places, nearest.Time, nearest.Axes)
	if perSpace == 0 {
		return trials
	} else if !timed {
		perTime = 0
	}
	// The search is over logarithms and log odds, under a prior that is worth a few readings.
	loss := func(at [4]float64) float64 {
		f.perSpace, f.perTime = 2*perSpace*math.Exp(at[0]), 2*perTime*math.Exp(at[1])
		f.shared, f.smoothing = 1/(1+math.Exp(-at[2])), 1/(1+math.Exp(1-at[3]))
		if f.tree == nil {
			f.findNeighbours(telling)
		}
		squares := 0.0
		for _, t := range f.try(telling) {
			squares += math.Pow(f.measured[t.reading]-t.expected, 2)
		}
		return float64(len(telling))*math.Log(squares+1e-300) + dense.Dot(at[:], at[:])/2
	}
	var best [4]float64
	for _, stride := range []float64{1.5, 1, 0.5} {
		f.tree = nil
		least := loss(best)
		for k := range best {
			for _, way := range []float64{stride, -stride} {
				next := best
				next[k] += way
				if l := loss(next); l < least {
					least, best = l, next
					break
				}
			}
		}
	}
	loss(best)
	f.findNeighbours(trials)
	return f.try(trials)
}

// findNeighbours builds the tree for the present lengths, and gives each trial neighbours from other stations.
func (f *field) findNeighbours(trials []trial) {
	scaled := make([]nearest.Point, len(f.places))
	for i := range f.places {
		scaled[i] = f.places[i].Scaled(f.perSpace, f.perTime)
	}
	f.tree = nearest.NewTree(scaled)
	parallel.Ranges(len(trials), 64, func(_, from, to int) {
		search := f.tree.Search()
		for i := range trials[from:to] {
			t := &trials[from+i]
			search.Skip = func(other int32) bool { return f.stations[other] == f.stations[t.reading] }
			t.find(search, &scaled[t.reading])
		}
	})
}

func (f *field) try(trials []trial) []trial {
	parallel.Ranges(len(trials), 64, func(_, from, to int) {
		for i := range trials[from:to] {
			t := &trials[from+i]
			t.solve(&f.kriging, f.places, f.places[t.reading])
			level := []float64{f.modelled.At(t.reading, estimateColumn)}
			f.correct(level, estimateColumn, &t.weights)
			t.expected = level[0]
		}
	})
	return trials
}
