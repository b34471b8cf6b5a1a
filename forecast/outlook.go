package forecast

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/internal/kernel/dense"
)

// mostTelling is the number of a station's rows that its worth is judged on.
const mostTelling = 8

// outlook collects those rows of one station that would tell most: how each varies between the scenarios, in units of its error.
type outlook struct {
	rows      dense.Matrix
	variances []float64
	cholesky  dense.Cholesky
}

func newOutlook() outlook { return outlook{rows: dense.New(mostTelling, scenarios)} }

func (o *outlook) add(levels []float64, errorVariance float64) {
	mean := floats.Sum(levels) / scenarios
	variance := (dense.Dot(levels, levels)/scenarios - mean*mean) / errorVariance
	if !(variance > 1e-6 && variance < math.Inf(1)) {
		return
	}
	at := len(o.variances)
	if at < mostTelling {
		o.variances = append(o.variances, 0)
	} else if at = floats.MinIdx(o.variances); variance <= o.variances[at] {
		return
	}
	o.variances[at] = variance
	for k, v := range levels {
		o.rows.Row(at)[k] = (v - mean) / math.Sqrt(errorVariance)
	}
}

// narrowing returns the mean share by which a linear update on the rows would narrow the totals, and starts anew.
// Half of the errors' variance is taken as common to the station.
func (o *outlook) narrowing(totals [][]float64) (mean float64) {
	count := len(o.variances)
	if o.variances = o.variances[:0]; count == 0 {
		return 0
	}
	covariance, cross := dense.NewSymmetric(count), make([]float64, count)
	for i := range count {
		for j := range i + 1 {
			covariance.Set(j, i, dense.Dot(o.rows.Row(i), o.rows.Row(j))/scenarios+0.5)
		}
	}
	if covariance.AddDiagonal(0.5); !o.cholesky.Factor(covariance) {
		return 0
	}
	for _, total := range totals {
		for i := range cross {
			cross[i] = dense.Dot(o.rows.Row(i), total) / scenarios
		}
		o.cholesky.SolveLower(cross)
		mean += (1 - math.Sqrt(max(0, 1-dense.Dot(cross, cross)))) / float64(len(totals))
	}
	return mean
}
