package errormodel

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict/internal/nearest"
)

func TestCorrelationIsLearnedAndAgreesWithTheFullMatrix(t *testing.T) {
	const count = 150
	rng := rand.New(rand.NewPCG(1, 1))
	for _, share := range []float64{0.3, 0.9} {
		places, full := make([]nearest.Point, count), mat.NewSymDense(count, nil)
		for i := range places {
			places[i] = nearest.Point{8 * rng.Float64(), 0, 0, 12 * rng.Float64()}
			for j := range i {
				full.SetSym(i, j, share/(1+places[i].SquareTo(&places[j])))
			}
			full.SetSym(i, i, 1)
		}
		var cholesky mat.Cholesky
		cholesky.Factorize(full)
		draws, squares := make([][]float32, 16), 0.0
		for n := range draws {
			z := mat.NewVecDense(count, nil)
			for i := range count {
				z.SetVec(i, rng.NormFloat64())
			}
			squares += mat.Dot(z, z)
			z.MulVec(cholesky.RawU().T(), z)
			for i := range count {
				draws[n] = append(draws[n], float32(z.AtVec(i)))
			}
		}
		c, got := LearnCorrelation(places, draws), 0.0
		for _, z := range draws {
			got += c.Squares(z)
		}
		if math.Abs(c.Share-share) > 0.12 || math.Abs(got/squares-1) > 0.1 || math.Abs(c.LogDeterminant-cholesky.LogDet()) > 0.1*count {
			t.Errorf("share %g, squares %g and log determinant %g, want %g, %g and %g", c.Share, got, c.LogDeterminant, share, squares, cholesky.LogDet())
		}
	}
}
