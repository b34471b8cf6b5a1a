package tomo

import (
	"context"
	"math"

	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/linop"
)

// tikhonov picks α by Morozov's discrepancy principle: the misfit shall be as large as the noise.
func tikhonov(ctx context.Context, data *readings, advance func(share float64)) (Slice, error) {
	const rounds, steps = 10, 12
	projector, err := newProjector(ctx, data.Geometry)
	if err != nil {
		return Slice{}, err
	}
	exposure := data.exposure()
	s := Slice{Image: make([]float32, data.Size*data.Size), Residual: make([]float32, len(data.values)), Noise: data.roughness(), Weight: exposure}
	backProjected := make([]float32, len(s.Image))
	vec.Mul(s.Residual, data.values, data.observed)
	projector.Adjoint(backProjected, s.Residual)
	solver := linop.CG[float32]{MaxIterations: steps, Tolerance: 1e-6, Apply: func(dst, x []float32) {
		projector.Apply(s.Residual, x)
		vec.Mul(s.Residual, s.Residual, data.observed)
		projector.Adjoint(dst, s.Residual)
		vec.Axpy(dst, float32(s.Weight), x)
	}}
	for round := range rounds {
		if _, _, err := solver.Solve(ctx, s.Image, backProjected); err != nil {
			return Slice{}, err
		}
		projector.Apply(s.Residual, s.Image)
		vec.Sub(s.Residual, data.values, s.Residual)
		vec.Mul(s.Residual, s.Residual, data.observed)
		// The last two rounds share an α, so that the image belongs to it.
		if misfit := math.Sqrt(vec.Dot(s.Residual, s.Residual) / vec.Sum(data.observed)); round < rounds-2 && misfit > 0 {
			s.Weight = max(s.Weight*min(max(math.Pow(s.Noise/misfit, 1.5), 0.25), 4), exposure/20)
		}
		advance(1.0 / rounds)
	}
	return s, nil
}
