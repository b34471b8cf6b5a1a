package truncnorm

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
)

var inf = math.Inf(1)

func near(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance*math.Abs(want) }

// The references come from 400-digit arithmetic.
func TestKnownMoments(t *testing.T) {
	for _, c := range []struct{ mu, low, high, mean, variance float64 }{
		{0, 0, inf, 0.797884560802865, 0.363380227632419},
		{1, 0, inf, 1.28759997093918, 0.629686285776605},
		{-4.25, 0, inf, 0.214473169266201, 0.0424902902835589},
		{-10, 0, inf, 0.098093233962512, 0.00944537782565626},
		{-40, 0, inf, 0.0249688472072637, 6.22668378591389e-4},
		{-1e3, 0, inf, 9.9999800001e-4, 9.99994000049999e-7},
		{-1e6, 0, inf, 9.99999999998e-7, 9.99999999994e-13},
		{0, 100, 101, 100.009998000999, 9.99400499482635e-5},
		{0, -10, -1, -1.52513527616098, 0.199097665570349},
		{0, 5, 5 + 0x1p-20, 5.00000047683678, 7.57912251476556e-14},
		{3, -inf, inf, 3, 1},
		{3, 7, 7, 7, 0},
	} {
		for _, unit := range []float64{1, 0x1p-200, 0x1p90} {
			mean, variance := Dist{c.mu * unit, unit, c.low * unit, c.high * unit}.Moments()
			if !near(mean/unit, c.mean, 1e-13) || !near(variance/unit/unit, c.variance, 1e-12) {
				t.Errorf("%+v in units of %g: got %v and %v", c, unit, mean/unit, variance/unit/unit)
			}
		}
	}
}

func randomDist(rng *rand.Rand) Dist {
	mu := math.Copysign(math.Exp(rng.NormFloat64()*2+0.5), rng.NormFloat64())
	if rng.IntN(4) == 0 {
		return Positive(mu, 1)
	}
	return Dist{mu, 1, 0, math.Exp(rng.NormFloat64() * 3)}
}

func TestAgainstQuadrature(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	nodes, weights := make([]float64, 100), make([]float64, 100)
	for range 5000 {
		d := randomDist(rng)
		mode := d.mode()
		gap := mode - d.Mu
		reach := 90 / (math.Sqrt(gap*gap+90) + math.Abs(gap))
		quad.Legendre{}.FixedLocations(nodes, weights, max(d.Low-mode, -reach), min(d.High-mode, reach))
		integral := func(f func(float64) float64) (sum float64) {
			for i, x := range nodes {
				sum += weights[i] * f(x) * math.Exp(-x*(x+2*gap)/2)
			}
			return sum
		}
		area := integral(func(float64) float64 { return 1 })
		shift := integral(func(x float64) float64 { return x }) / area
		wantVariance := integral(func(x float64) float64 { return (x - shift) * (x - shift) }) / area
		wantLogMass := math.Log(area/sqrt2Pi) - gap*gap/2
		mean, variance := d.Moments()
		if !near(mean, mode+shift, 1e-12) || !near(variance, wantVariance, 1e-12) || !near(d.LogMass()-1, wantLogMass-1, 1e-12) {
			t.Fatalf("%+v: got %v, %v, %v; want %v, %v, %v", d, mean, variance, d.LogMass(), mode+shift, wantVariance, wantLogMass)
		}
	}
}

func TestDrawsMatchMomentsAndQuantiles(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	dists := []Dist{Positive(-1e6, 1), {0, 1, 5, 5 + 0x1p-20}, {2, 3, -inf, inf}, {0, 1, -inf, -30}}
	for range 100 {
		dists = append(dists, randomDist(rng))
	}
	const draws = 10000
	for _, d := range dists {
		mean, variance := d.Moments()
		low, high := d.Quantile(0.05), d.Quantile(0.8)
		var sum, under, over float64
		for range draws {
			x := d.Rand(rng)
			switch sum += x - mean; {
			case !(d.Low <= x && x <= d.High):
				t.Fatalf("%+v: drew %v", d, x)
			case x < low:
				under++
			case x > high:
				over++
			}
		}
		if math.Abs(sum) > 4.5*math.Sqrt(draws*variance) || !near(under, 0.05*draws, 0.2) || !near(over, 0.2*draws, 0.09) {
			t.Errorf("%+v: mean off by %g, %v draws under the 5%% point and %v over the 80%% point", d, sum/draws, under, over)
		}
	}
}

func Example() {
	d := Positive(0, 1)
	mean, variance := d.Moments()
	fmt.Printf("mean %.4f, variance %.4f, 95%% below %.6f\n", mean, variance, d.Quantile(0.95))
	// Output: mean 0.7979, variance 0.3634, 95% below 1.959964
}
