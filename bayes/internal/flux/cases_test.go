package flux

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/linop"
)

// twin is a simulated network: towers that see a plume upwind of them, in a wind that turns.
type twin struct {
	retrodict.Problem
	side, steps int
	truth       []float64
	rng         *rand.Rand
}

// smooth returns a field of variance 1 on a square: waves whose spectrum is that of an exponential correlation.
func smooth(rng *rand.Rand, side int, length float64) []float64 {
	const waves = 64
	values := make([]float64, side*side)
	for range waves {
		scale := length * math.Abs(rng.NormFloat64())
		east, north, phase := rng.NormFloat64()/scale, rng.NormFloat64()/scale, 2*math.Pi*rng.Float64()
		for j := range values {
			values[j] += math.Sqrt(2.0/waves) * math.Cos(east*float64(j%side)+north*float64(j/side)+phase)
		}
	}
	return values
}

func newTwin(seed uint64, side, steps, readings int) *twin {
	const towers = 5
	c := &twin{side: side, steps: steps, rng: rand.New(rand.NewPCG(seed, 1))}
	size := side * side
	m, d := mat.NewDense(readings, steps*size, nil), &c.Details
	for i := range readings {
		tower, hour := i%towers, i/towers
		north, east := math.Sincos(2 * math.Pi * float64(tower) / towers)
		north, east = float64(side)*(0.5+0.3*north), float64(side)*(0.5+0.3*east)
		sin, cos := math.Sincos(0.9*float64(hour) + 0.3*c.rng.NormFloat64())
		row := m.RawRowView(i)[i*steps/readings*size:]
		for j := range size {
			x, y := float64(j%side)-east, float64(j/side)-north
			if along, across := x*cos+y*sin, y*cos-x*sin; along > 0 && math.Abs(across) < 3+0.6*along {
				row[j] = math.Exp(-square(across/(1+0.2*along))/2) / (3 + along)
			}
		}
		d.Station, d.Lon, d.Lat = append(d.Station, fmt.Sprint(tower)), append(d.Lon, east/50), append(d.Lat, north/50)
		d.Start = append(d.Start, time.Date(2020, 1, 1, 3*hour, 0, 0, 0, time.UTC))
	}
	c.M, c.Axes = m, []dataset.Dimension{{Name: dataset.Time, Size: steps}, {Name: dataset.Y, Size: side}, {Name: dataset.X, Size: side}}
	guess, factor, level := smooth(c.rng, side, 2), smooth(c.rng, side, float64(side)/5), 0.3*c.rng.NormFloat64()
	for j := range steps * size {
		c.FirstGuess = append(c.FirstGuess, math.Exp(0.8*guess[j%size]))
		c.truth = append(c.truth, c.FirstGuess[j]*math.Exp(level+0.5*factor[j%size]))
	}
	return c
}

// measure makes readings with errors of a tenth of the signal, and a floor.
func (c *twin) measure() *twin {
	readings, _ := c.Dims()
	c.Y = make([]float64, readings)
	linop.AsMatrix(c.M).Apply(c.Y, c.truth)
	floor := 0.03 * floats.Norm(c.Y, 1) / float64(readings)
	for i, signal := range c.Y {
		c.Y[i] += 0.1*signal*c.rng.NormFloat64() + floor*c.rng.NormFloat64()
	}
	return c
}

func (c *twin) solve(t testing.TB) *retrodict.Result {
	t.Helper()
	if err := c.Validate(); err != nil {
		t.Fatal(err)
	}
	r, err := Estimate(context.Background(), &c.Problem, retrodict.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	if !r.Converged {
		t.Fatalf("not converged: the rounds changed the fit by %.3f", r.Traces[0].Values)
	}
	return r
}

// miss is the distance of x from the truth, as a share of it.
func (c *twin) miss(x []float64) float64 {
	return floats.Distance(x, c.truth, 1) / floats.Norm(c.truth, 1)
}

// held counts the quarters of the map whose 90% intervals hold the truth.
func (c *twin) held(r *retrodict.Result) (count int) {
	for quarter := range 4 {
		weights := make([]float64, len(c.truth))
		for j := range weights {
			if j%c.side*2/c.side+j/c.side%c.side*2/c.side*2 == quarter {
				weights[j] = 1
			}
		}
		if lower, upper := r.Posterior.Interval(weights, 0.9); lower <= floats.Dot(weights, c.truth) && floats.Dot(weights, c.truth) <= upper {
			count++
		}
	}
	return count
}

func BenchmarkTowers(b *testing.B) {
	c := newTwin(1, 50, 1, 200).measure()
	for b.Loop() {
		c.solve(b)
	}
}

// BenchmarkLarge has 100,000 cells under 5,000 readings, in a matrix of 4 GB.
func BenchmarkLarge(b *testing.B) {
	c := newTwin(1, 317, 1, 5000).measure()
	for b.Loop() {
		r := c.solve(b)
		b.ReportMetric(c.miss(r.X)/c.miss(c.FirstGuess), "error/prior's")
		b.ReportMetric(float64(c.held(r)), "quarters-held")
	}
}
