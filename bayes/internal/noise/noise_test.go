package noise

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/retrodict/retrodict/internal/kernel/simd"
)

func scattered(count int, rng *rand.Rand) *Model {
	m := &Model{readings: make([]reading, count), covariance: covariance{-2, -3, -4, -1, 0, -2, -1, 1, 0.5}}
	for k := range m.readings {
		signal := rng.ExpFloat64()
		m.readings[k] = reading{
			place: point{rng.NormFloat64(), rng.NormFloat64(), 0, rng.NormFloat64()}, residual: rng.NormFloat64(),
			shape: [shapeCount]float64{1, signal, math.Sqrt(signal), rng.NormFloat64()},
		}
	}
	return m
}

// exact is the distribution of all errors, from the whole covariance matrix.
func exact(m *Model, rng *rand.Rand) *distmv.Normal {
	s, c := m.covariance.sizes(), mat.NewSymDense(len(m.readings), nil)
	for i := range m.readings {
		a := &m.readings[i]
		for j := range i + 1 {
			b, sum := &m.readings[j], 0.0
			for k, variance := range s.shared {
				sum += variance * a.shape[k] * b.shape[k]
			}
			p, q := s.stretched(&a.place), s.stretched(&b.place)
			c.SetSym(i, j, sum/(1+p.squareTo(&q)))
		}
		c.SetSym(i, i, s.variance(a))
	}
	normal, _ := distmv.NewNormal(make([]float64, len(m.readings)), c, rng)
	return normal
}

// With no more readings than a group holds, conditioning on neighbours is exact.
func TestScoreIsTheGradientOfTheLikelihood(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	m := scattered(groupSize, rng)
	s := m.covariance.sizes()
	m.findNeighbours(&s)
	residuals := make([]float64, groupSize)
	for k, r := range m.readings {
		residuals[k] = r.residual
	}
	for range simd.EachLevel {
		b := batches.Get().(*batch)
		b.factor(m, &s, 0, 1, groupSize, false)
		for k, got := range b.score(&s).gradient {
			const step = 1e-5
			at := func(change float64) float64 {
				moved := *m
				moved.covariance[k] += change
				return exact(&moved, rng).LogProb(residuals)
			}
			if want := (at(step) - at(-step)) / (2 * step); math.Abs(got-want) > 1e-6 {
				t.Errorf("%v: parameter %d has gradient %v, want %v", simd.Active, k, got, want)
			}
		}
	}
}

func TestFitRecoversTheErrors(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	m := scattered(600, rng)
	for k, v := range exact(m, rng).Rand(nil) {
		m.readings[k].residual = v
	}
	want := m.covariance.sizes()
	m.covariance = covariance{0, -2, -4, -4, -2, -3, -3, 2, 2}
	m.findNeighbours(&want)
	for range 12 {
		m.improve()
	}
	got, typical := m.covariance.sizes(), &reading{shape: [shapeCount]float64{1, 1, 1, 1}}
	for _, ratio := range []float64{
		math.Sqrt(got.ownVariance(typical) / want.ownVariance(typical)), math.Sqrt(got.sharedVariance(typical) / want.sharedVariance(typical)),
		got.decay[0] / want.decay[0], got.decay[1] / want.decay[1],
	} {
		if !(0.7 < ratio && ratio < 1.4) {
			t.Fatalf("fitted %+v, want %+v", got, want)
		}
	}
}

func TestNeighboursAreTheNearestEarlier(t *testing.T) {
	m := scattered(200, rand.New(rand.NewPCG(3, 3)))
	s := sizes{decay: [decayCount]float64{1, 1}}
	m.findNeighbours(&s)
	for k := range m.readings {
		want := make([]int32, k)
		for i := range want {
			want[i] = int32(i)
		}
		distance := func(i int32) float64 { return m.readings[k].place.squareTo(&m.readings[i].place) }
		slices.SortFunc(want, func(a, b int32) int { return int(math.Copysign(1, distance(a)-distance(b))) })
		want = append(want, slices.Repeat([]int32{-1}, neighbourCount)...)[:neighbourCount]
		if got := m.neighbours[k*neighbourCount:][:neighbourCount]; !slices.Equal(got, want) {
			t.Fatalf("reading %d: got %v, want %v", k, got, want)
		}
	}
}
