package flux

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/kernel/dense"
)

// oblong has two species, three steps, and cells that are half as wide as high.
func oblong() *grid {
	g := newGrid(retrodict.Unknowns{Axes: []dataset.Dimension{
		{Name: dataset.Species, Size: 2}, {Name: dataset.Time, Size: 3},
		{Name: dataset.Lat, Size: 5, Values: []float64{58, 59, 60, 61, 62}}, {Name: dataset.Lon, Size: 4, Values: []float64{178, 179, -180, -179}},
	}})
	return &g
}

// cellCorrelation is the formula of the docs.
func cellCorrelation(g *grid, l lengths, i, j int) float64 {
	if i/g.layerSize() != j/g.layerSize() {
		return 0
	}
	a, b := g.point(i), g.point(j)
	return math.Exp(-math.Hypot(a[0]-b[0], a[1]-b[1])/l.length(g)) * (1 + math.Exp(-math.Abs(a[2]-b[2])/l.duration(g))) / 2
}

func TestFieldHasItsCorrelation(t *testing.T) {
	const rounds = 1000
	g, l := oblong(), lengths{1, 1}
	if math.Abs(g.aspect-0.5) > 1e-9 || math.Abs(g.kilometres-111.2) > 0.1 {
		t.Fatalf("cells have the aspect %g and a height of %g km", g.aspect, g.kilometres)
	}
	f, n, rng := newField(g, l), g.size(), rand.New(rand.NewPCG(1, 1))
	const cell = 26
	spike, column, sampled := make([]float32, n), make([]float32, n), make([]float64, n)
	spike[cell] = 1
	f.correlate(column, spike)
	var fields, steady [quadrants][]float32
	for k := range fields {
		fields[k], steady[k] = make([]float32, n), make([]float32, g.mapSize())
	}
	for range rounds {
		f.draw(&fields, &steady, rng)
		for _, u := range fields {
			for j, v := range u {
				sampled[j] += float64(v*u[cell]) / (rounds * quadrants)
			}
		}
	}
	for j := range n {
		if want := cellCorrelation(g, l, cell, j); math.Abs(float64(column[j])-want) > 1e-5 || math.Abs(sampled[j]-want) > 0.07 {
			t.Errorf("cell %d: %g by the product and %g in the draws, want %g", j, column[j], sampled[j], want)
		}
	}
}

func TestPrecisionOfSingleCells(t *testing.T) {
	const sd = 0.7
	g, l, levels := oblong(), lengths{1, 0}, []float64{0.5, 2, 1, 3}
	n := g.size()
	class := make([]int, n)
	for cell := range class {
		class[cell] = 2*(cell/g.layerSize()) + cell%3/2
	}
	patches := newPartition(g, class, slices.Repeat([]float64{1}, n), 1, 2*n).patches
	c, err := newCorrelation(g, patches, l)
	if err != nil || len(patches) != n {
		t.Fatalf("%d patches, %v", len(patches), err)
	}
	precision, covariance := dense.New(n, n), mat.NewDense(n, n, nil)
	logDet := c.precision(precision, patches, sd, levels)
	covariance.Apply(func(a, b int, _ float64) float64 {
		v := sd * sd * cellCorrelation(g, l, patches[a].cells[0], patches[b].cells[0])
		if patches[a].class == patches[b].class {
			v += square(levels[patches[a].class])
		}
		return v
	}, covariance)
	inverse := mat.NewDense(n, n, precision.Data)
	want, _ := mat.LogDet(inverse)
	if err := inverse.Inverse(inverse); err != nil || !mat.EqualApprox(covariance, inverse, 0.005) || math.Abs(logDet-want) > 1e-8 {
		t.Errorf("the precision is not the inverse, or its log-determinant %g is not %g", logDet, want)
	}
}

// Kriging multiplies a pattern by its true variance over the one that the patches' correlation gives it, so that must stay near 1.
func TestCorrelationOfLargePatches(t *testing.T) {
	const side, steps = 14, 6
	g := newGrid(retrodict.Unknowns{Axes: []dataset.Dimension{{Name: dataset.Time, Size: steps}, {Name: dataset.Y, Size: side}, {Name: dataset.X, Size: side}}})
	n, rng := g.size(), rand.New(rand.NewPCG(1, 1))
	for _, roughness := range []float64{0, 2} {
		class, weight := make([]int, n), make([]float64, n)
		for cell := range weight {
			class[cell], weight[cell] = rng.IntN(4)/3, math.Exp(roughness*rng.NormFloat64())/float64(1+cell%side)
		}
		parts := newPartition(&g, class, weight, 0.5, 40)
		for _, l := range []lengths{{-2, -1}, {0, 0}, {2, -1}, {2, 3}} {
			c, err := newCorrelation(&g, parts.patches, l)
			if err != nil {
				t.Fatal(err)
			}
			r, f := len(parts.patches), newField(&g, l)
			exact, spike, smooth, column := mat.NewDense(r, r, nil), make([]float32, n), make([]float32, n), make([]float64, n)
			for a, p := range parts.patches {
				clear(spike)
				for _, cell := range p.cells {
					spike[cell] = float32(parts.share[cell])
				}
				f.correlate(smooth, spike)
				for cell, v := range smooth {
					column[cell] = float64(v)
				}
				parts.average(exact.RawRowView(a), column)
			}
			exact.Mul(exact, mat.NewDense(r, r, c.inverse.Data))
			var eigen mat.Eigen
			eigen.Factorize(exact, mat.EigenNone)
			var ratios []float64
			for _, v := range eigen.Values(nil) {
				ratios = append(ratios, real(v))
			}
			if slices.Sort(ratios); ratios[r-1] > 2+1.5*roughness || math.Abs(ratios[r/2]-1) > 0.3 {
				t.Errorf("roughness %g, lengths %v: the ratios of the variances are %.2f, %.2f and %.2f", roughness, l, ratios[0], ratios[r/2], ratios[r-1])
			}
		}
	}
}

// With so few readings that each has all earlier ones for neighbours, the whitening is exact.
func TestWhitening(t *testing.T) {
	c := newTwin(1, 8, 1, linkSize).measure()
	e := newErrorModel(&c.Problem)
	e.approximate(c.Y, c.Y)
	hourly, spatial := e.shared.rates()
	covariance := dense.New(linkSize, linkSize)
	for i := range linkSize {
		for j := range linkSize {
			apart := hourly*math.Abs(e.shared.hours[i]-e.shared.hours[j]) + spatial*e.shared.distance(i, j)
			covariance.Row(i)[j] = e.shared.share() * math.Exp(-apart) * e.deviation[i] * e.deviation[j]
		}
		covariance.Row(i)[i] = square(e.deviation[i])
		for j, v := range e.pull(e.whitened(covariance.Row(i))) {
			if i == j {
				v--
			}
			if math.Abs(v) > 1e-6 {
				t.Errorf("WᵀW times the covariance is off by %g at %d, %d", v, i, j)
			}
		}
	}
}

func TestQuickExp(t *testing.T) {
	for x := -700.0; x <= 700; x += 0.137 {
		if off := quickExp(x)/math.Exp(x) - 1; math.Abs(off) > 2e-7 {
			t.Fatalf("off by %g at %g", off, x)
		}
	}
	if quickExp(math.Inf(-1)) > 1e-300 || quickExp(0) != 1 {
		t.Errorf("got %g and %g for 0 and 1", quickExp(math.Inf(-1)), quickExp(0))
	}
}
