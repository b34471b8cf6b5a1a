package flux

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/kernel/dense"
)

// The prior of a level: the factor that all cells of a class have in common. Deviations are those of its logarithm.
const (
	guessedLevel = 0.5  // deviation for a prior map, before what the readings' mean shows
	unknownLevel = 2    // deviation without one, and for its empty cells
	emptyShare   = 3e-3 // the median flux of an empty cell, as a share of the map's mean
)

// baseline is the map that the unknown field modifies: x = scale·e^u, or x = centre + scale·u where x may be negative.
type baseline struct {
	signed        bool
	centre, scale []float64
	// class is 2·layer for each cell, or one more if the prior map has it empty. Each class has a level.
	class   []int
	levelSD []float64
	// start is the level that gives the readings their mean size, and typical each layer's mean flux at that level.
	start   float64
	typical []float64
}

// newBaseline takes the sum of the readings' signals, and the cells' sensitivity in the same units.
func newBaseline(p *retrodict.Problem, g *grid, signal float64, sensitivity []float64) baseline {
	n, size := g.size(), g.layerSize()
	b := baseline{
		signed: p.AllowNegative, centre: make([]float64, n), scale: make([]float64, n),
		class: make([]int, n), levelSD: make([]float64, 2*g.layers), typical: make([]float64, g.layers),
	}
	guess := make([]float64, n)
	for j, v := range p.FirstGuess {
		guess[g.cellOf[j]] = v
	}
	for layer := range g.layers {
		from, to := layer*size, (layer+1)*size
		mean := floats.Norm(guess[from:to], 1) / float64(size)
		b.typical[layer], b.levelSD[2*layer], b.levelSD[2*layer+1] = mean, guessedLevel, unknownLevel
		if seen := floats.Sum(sensitivity[from:to]); mean == 0 && seen > 0 {
			b.typical[layer], b.levelSD[2*layer] = signal/seen/float64(g.layers), unknownLevel
		}
		for cell := from; cell < to; cell++ {
			b.class[cell] = 2 * layer
			switch v := guess[cell]; {
			case mean == 0:
				b.scale[cell] = b.typical[layer]
			case b.signed:
				// A net flux near zero is a difference of large ones, and no surer than they are.
				b.centre[cell], b.scale[cell] = v, math.Hypot(v, mean)
			case v == 0:
				b.class[cell], b.scale[cell] = 2*layer+1, emptyShare*mean
			default:
				b.scale[cell] = v
			}
		}
	}
	ratio := 1.0
	if modelled := dense.Dot(b.scale, sensitivity); modelled > 0 {
		ratio = signal / modelled
	}
	if b.signed {
		floats.Scale(max(1, ratio), b.scale)
		return b
	}
	// A map that is far off, such as one in other units, says as little about the level as its miss shows.
	b.start = math.Log(ratio)
	for class, sd := range b.levelSD {
		b.levelSD[class] = math.Hypot(sd, b.start)
	}
	floats.Scale(ratio, b.typical)
	return b
}
