package forecast

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/nearest"
	"github.com/retrodict/retrodict/internal/order"
)

// worker forecasts rows on one goroutine.
type worker struct {
	*predictor
	searches   map[*field]*nearest.Search
	multiplier dense.Multiplier
	block      dense.Matrix
	outlook    outlook
	readings   [scenarios]float64
}

func (p *predictor) newWorker() *worker {
	return &worker{predictor: p, searches: map[*field]*nearest.Search{}, block: dense.New(blockRows, columnCount), outlook: newOutlook()}
}

// forecast fills in the rows of some stations, and how much each station would narrow the totals.
func (w *worker) forecast(f *Forecast, stations [][]int, narrowing []float64) {
	station, left := 0, len(stations[0])
	for rows := range slices.Chunk(slices.Concat(stations...), blockRows) {
		w.signals(w.block, w.matrix, rows, &w.multiplier)
		for k, i := range rows {
			w.forecastRow(f, i, w.block.Row(k))
			if left--; left > 0 {
				continue
			}
			if narrowing[station] = w.outlook.narrowing(w.totals); w.Result.Draws == nil {
				narrowing[station] = math.NaN()
			}
			if station++; station < len(stations) {
				left = len(stations[station])
			}
		}
	}
}

// forecastRow takes what each release gives to row i, and overwrites that.
func (w *worker) forecastRow(out *Forecast, i int, levels []float64) {
	f, d := w.fields[w.fieldOf[i]], &w.Case.Unread.Details
	if f.measured == nil { // with no floor known, every error is one of a factor
		scaled := *f
		scaled.floor, f = cmp.Or(floats.Norm(levels, math.Inf(1))/1e6, 1), &scaled
	}
	signal, unseen := f.gain*levels[estimateColumn], f.gain*levels[unseenColumn]
	out.Unseen[i] = math.Abs(unseen) > retrodict.Noticed*f.noise*f.floor+typicalError*math.Abs(signal)/retrodict.Noticed
	for k, v := range levels {
		levels[k] = f.level(f.gain * v)
	}
	around := weights{unexplained: 1}
	if f.tree != nil {
		if w.searches[f] == nil {
			w.searches[f] = f.tree.Search()
		}
		place := nearest.Place(d, i)
		scaled := place.Scaled(f.perSpace, f.perTime)
		around.find(w.searches[f], &scaled)
		around.solve(&f.kriging, f.places, place)
		f.correct(levels, 0, &around)
	}
	share, threshold, background := math.Sqrt(around.unexplained), f.threshold, f.backgrounds[""]
	if len(d.Station) > 0 {
		if own, known := f.backgrounds[d.Station[i]]; known {
			background = own
		}
	}
	above, limit := 0.0, f.level(threshold-background)
	var errorSquares float64
	for k := range w.readings {
		miss := share * f.errorsAt(levels[k])[k]
		if w.readings[k], errorSquares = levels[k]+miss, errorSquares+miss*miss; w.readings[k] > limit {
			above++
		}
	}
	w.outlook.add(levels[:scenarios], errorSquares/scenarios)
	quantile := func(p float64) float64 {
		v := background + f.floor*math.Sinh(order.Quantile(w.readings[:], p))
		if f.neverNegative && !w.Case.AllowNegative {
			return max(0, v)
		}
		return v
	}
	out.Estimate[i], out.Lower[i], out.Upper[i] = quantile(0.5), quantile((1-w.Level)/2), quantile((1+w.Level)/2)
	if out.Exceeds[i] = above / scenarios; math.IsNaN(threshold + signal) {
		out.Exceeds[i] = math.NaN()
	}
	// What leaves after the last step is not in the matrix at all.
	if !w.openFrom.IsZero() && len(d.Start) > 0 && !d.Start[i].Before(w.openFrom) {
		out.Unseen[i], out.Upper[i] = true, math.Inf(1)
	}
}
