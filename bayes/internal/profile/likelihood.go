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
func NewLikelihood(layout retrodict.Layout, curvature dense.Matrix, slopeAtZero []float64) *Likelihood {
	l := &Likelihood{curvature: curvature, slopeAtZero: slopeAtZero, strength: make([]float64, len(slopeAtZero))}
	for j := range l.strength {
		l.strength[j] = math.Sqrt(max(0, curvature.At(j, j)))
	}
	var columns []int
	for species, root := range layout.Families() {
		for t := 0; species == root && t < layout.Steps; t++ {
			columns = append(columns, layout.Index(root, t))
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

// Strength returns the signal-to-noise ratio that one unit of each unknown gives.
func (l *Likelihood) Strength() []float64 { return l.strength }

// Signal returns the signal-to-noise ratio that some of the unknowns give together, at their values in x.
func (l *Likelihood) Signal(x []float64, unknowns []int) float64 {
	var square float64
	for _, i := range unknowns {
		row := l.curvature.Row(i)
		for _, j := range unknowns {
			square += x[i] * row[j] * x[j]
		}
	}
	return math.Sqrt(max(0, square))
}

// bestMultiple returns the factor by which a shape fits best, but no less than would just be noticed.
// Signed unknowns may cancel in any one shape, so each is fitted alone.
func (l *Likelihood) bestMultiple(shape []float64, signed bool) float64 {
	var slope, curvature, slopeSquares, curvatureSquares float64
	for j, v := range shape {
		slope += v * l.slopeAtZero[j]
		curvature += v * dense.Dot(l.curvature.Row(j), shape)
		slopeSquares += math.Pow(v*l.slopeAtZero[j], 2)
		curvatureSquares += math.Pow(v*l.strength[j], 4)
	}
	if curvatureSquares == 0 {
		return 1
	}
	if signed || !(curvature > 0) {
		curvature = math.Sqrt(curvatureSquares)
		slope = math.Sqrt(slopeSquares)
	}
	return max(slope, math.Sqrt(curvature)) / curvature
}
