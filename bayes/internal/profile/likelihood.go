package profile

import (
	"math"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/kernel/dense"
)

// Likelihood is log L(x) = slopeAtZero·x − ½·xᵀ·curvature·x. Chains share it.
type Likelihood struct {
	curvature   dense.Matrix
	slopeAtZero []float64
	strength    []float64 // signal-to-noise ratio of one unit of each unknown
	// twins lists, for each step of each family, the steps whose signal is most like its own.
	twins [][]int
}

const twinCount = 6

// NewLikelihood keeps both arguments.
func NewLikelihood(u retrodict.Unknowns, curvature dense.Matrix, slopeAtZero []float64) *Likelihood {
	l := &Likelihood{curvature: curvature, slopeAtZero: slopeAtZero, strength: make([]float64, len(slopeAtZero))}
	for j := range l.strength {
		l.strength[j] = math.Sqrt(max(0, curvature.At(j, j)))
	}
	var columns []int
	for _, series := range Families(u) {
		for t := range series[0].Steps {
			columns = append(columns, series[0].Index(t))
		}
	}
	l.twins = make([][]int, len(columns))
	for a, i := range columns {
		var likeness [twinCount + 1]float64
		var twins [twinCount + 1]int
		count := 0
		for b, j := range columns {
			alike := curvature.At(i, j) / l.strength[j]
			if a == b || !(alike > 0.3*l.strength[i]) {
				continue
			}
			k := count
			for ; k > 0 && likeness[k-1] < alike*(1-1e-9); k-- { // the margin keeps rounding from ordering equal columns
				likeness[k], twins[k] = likeness[k-1], twins[k-1]
			}
			likeness[k], twins[k], count = alike, b, min(count+1, twinCount)
		}
		l.twins[a] = twins[:count]
	}
	return l
}

// Gain returns how much the log likelihood at x would fall without the unknowns that part marks with 1.
func (l *Likelihood) Gain(x, part []float64) (gain float64) {
	halfway := make([]float64, len(x))
	for j, v := range x {
		halfway[j] = v * (1 - part[j]/2)
	}
	for j, v := range x {
		if v*part[j] != 0 {
			gain += v * (l.slopeAtZero[j] - dense.Dot(l.curvature.Row(j), halfway))
		}
	}
	return gain
}

// Strength returns the signal-to-noise ratio that one unit of each unknown gives.
func (l *Likelihood) Strength() []float64 { return l.strength }
