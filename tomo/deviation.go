package tomo

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/internal/order"
	"github.com/retrodict/retrodict/linop"
)

// bootstrapTurns, in radians, turn the views of the simulated scans. They are far apart, and no simple share of a turn.
var bootstrapTurns = [...]float64{1.01, 2.11}

// heldShare of the simulated errors lies within the interval that a normal distribution gives it.
const heldShare = 0.9

// deviation returns the standard deviation of each pixel of a finished fit, by a bootstrap.
//
// The posterior of total variation is far too sure of its plateaus, and a plain bootstrap would be too: the image holds only
// what these views can see. So the image is scanned from other directions, which hide some of what is known. The errors
// of those reconstructions are regressed on what can be seen in them, and the same law is applied to the image itself.
func (f *fit) deviation(ctx context.Context, levels int, advance func(share float64)) ([]float32, error) {
	air := airShare * White(f.image)
	var samples [][]float64
	var misses []float64
	for i, turn := range bootstrapTurns {
		data, err := f.simulate(ctx, turn, rand.New(rand.NewPCG(2, uint64(i))))
		if err != nil {
			return nil, err
		}
		replica, err := auto(ctx, data, levels, nil, func(share float64) { advance(share / float64(len(bootstrapTurns))) })
		if err != nil {
			return nil, err
		}
		predictors, object := errorPredictors(replica.image, data.Geometry), slices.Max(f.image) > 0
		for p, step := 0, sampleStep(len(f.image)/4); p < len(f.image); p += step {
			if f.image[p] > air || !object {
				sample := make([]float64, len(predictors))
				for j, predictor := range predictors {
					sample[j] = float64(predictor[p])
				}
				samples, misses = append(samples, sample), append(misses, float64(vec.Abs(replica.image[p]-f.image[p])))
			}
		}
	}
	// A simulated scan can hide only what was seen. Where more than that is unseen, the true errors are larger.
	span := seenRange(f.data.Angles)
	unseen := math.Pow(max(1, (math.Pi-span)/span), 0.25)

	deviation, coefficients := make([]float32, len(f.image)), fitErrorLaw(samples, misses)
	for j, predictor := range errorPredictors(f.image, f.data.Geometry) {
		if coefficients != nil {
			vec.Axpy(deviation, float32(coefficients[j]*unseen), predictor)
		}
	}
	return deviation, nil
}

// simulate scans the image from turned views, with the noise, the gaps and the column offsets of the real scan.
func (f *fit) simulate(ctx context.Context, turn float64, rng *rand.Rand) (*readings, error) {
	data := &readings{Geometry: f.data.Geometry, unit: f.data.unit, observed: f.data.observed, values: make([]float32, len(f.data.values))}
	data.Angles = slices.Clone(data.Angles)
	floats.AddConst(turn, data.Angles)
	projector, err := newProjector(ctx, data.Geometry)
	if err != nil {
		return nil, err
	}
	projector.Apply(data.values, f.image)
	f.offsets.shift(data.values, 1)
	for _, view := range sortedViews(data.Angles) {
		for i := view * data.Detectors; i < (view+1)*data.Detectors; i++ {
			data.values[i] += float32(f.noise.Sigma*f.noise.colour*rng.NormFloat64()) / f.noise.scale[i]
		}
	}
	return data, nil
}

// errorPredictors returns maps, none negative, whose weighted sum stands for the size of an image's error: a constant, the
// slope at three scales, and at several scales the slopes whose direction no view sees. The prior invents those to close
// the contours, and a gentle one is the trace of an edge that was lost.
func errorPredictors(image []float32, g linop.Geometry) [][]float32 {
	n := g.Size
	slope, unseen, gentle := make([]float32, n*n), make([]float32, n*n), make([]float32, n*n)
	smooth, views, steep := blurred(image, n, 1), newCircle(g.Angles, math.Pi), 2.5*White(image)/float32(n)
	gradient := func(u []float32, x, y int) (right, up float64) {
		return float64(u[y*n+min(x+1, n-1)]-u[y*n+max(x-1, 0)]) / 2, float64(u[max(y-1, 0)*n+x]-u[min(y+1, n-1)*n+x]) / 2
	}
	for i := range image {
		slope[i] = float32(math.Hypot(gradient(image, i%n, i/n)))
		if right, up := gradient(smooth, i%n, i/n); !views.closed {
			// The edge is this many radians from the nearest view that runs along it.
			at := wrap(math.Atan2(up, right)-views.start, math.Pi)
			depth, length := float32(max(0, min(at-views.span(), math.Pi-at))), float32(math.Hypot(right, up))
			unseen[i], gentle[i] = depth*length, depth*min(length, steep)
		}
	}
	constant := make([]float32, n*n)
	vec.Fill(constant, 1)
	predictors := [][]float32{constant, slope, blurred(slope, n, 2), blurred(slope, n, 8)}
	if views.closed {
		return predictors
	}
	predictors = append(predictors, unseen, blurred(unseen, n, 1+n/80))
	for _, reach := range []int{1 + n/80, 1 + n/20} {
		spread, squared := blurred(gentle, n, reach), make([]float32, n*n)
		vec.Mul(squared, spread, spread)
		predictors = append(predictors, spread, squared)
	}
	return predictors
}

// fitErrorLaw returns coefficients, none negative, that turn each sample's predictors into the deviation of its miss. They
// come from the multiplicative updates of a Poisson regression, scaled so that heldShare of the misses is held.
func fitErrorLaw(samples [][]float64, misses []float64) []float64 {
	const rounds = 60
	total := floats.Sum(misses)
	if total == 0 {
		return nil
	}
	count := len(samples[0])
	sums, coefficients := make([]float64, count), make([]float64, count)
	for _, sample := range samples {
		floats.Add(sums, sample)
	}
	floats.AddConst(math.SmallestNonzeroFloat32, sums)
	floats.AddConst(total, coefficients)
	floats.Div(coefficients, sums)
	ratios := make([]float64, len(samples))
	for range rounds {
		credit := make([]float64, count)
		for i, sample := range samples {
			ratios[i] = misses[i] / floats.Dot(sample, coefficients)
			floats.AddScaled(credit, ratios[i], sample)
		}
		floats.Mul(coefficients, credit)
		floats.Div(coefficients, sums)
	}
	floats.Scale(order.Quantile(ratios, heldShare)/distuv.UnitNormal.Quantile((1+heldShare)/2), coefficients)
	return coefficients
}
