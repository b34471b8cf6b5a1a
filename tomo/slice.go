package tomo

import (
	"context"
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/kernel/finite"
	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/linop"
)

// reconstructSlice takes the fit of the slice before, or nil, and returns its own for the next. It tells advance each
// share of its work as it is done.
func reconstructSlice(ctx context.Context, g linop.Geometry, sinogram []float32, o Options, neighbour *fit, advance func(share float64)) (s Slice, f *fit, err error) {
	if err := ctx.Err(); err != nil {
		return s, nil, err
	}
	if !slices.ContainsFunc(sinogram, finite.Is) {
		advance(1)
		return blankSlice(g, o), nil, nil
	}
	data := newReadings(g, sinogram)
	data.removeDrift(o.Levels > 0)
	warnings := data.inputWarnings()
	if o.Method != FBP {
		if err := data.widenToObject(ctx); err != nil {
			return s, nil, err
		}
	}
	switch o.Method {
	case FBP:
		s, err = filteredBackProjection(ctx, data)
		advance(1)
	case Tikhonov:
		s, err = tikhonov(ctx, data, advance)
	default:
		s, f, err = autoSlice(ctx, data, o, neighbour, advance)
	}
	if err != nil {
		return Slice{}, nil, err
	}
	if warnings != nil { // These explain a misfit.
		s.warnings = warnings
	}
	if s.Image = crop(s.Image, data.Size, g.Size); o.Deviation {
		s.Deviation = crop(s.Deviation, data.Size, g.Size)
	}
	s.restoreUnits(sinogram, data.unit, g.Pixel, o.Method)
	return s, f, nil
}

// autoSlice works in the units of the readings.
func autoSlice(ctx context.Context, data *readings, o Options, neighbour *fit, advance func(share float64)) (Slice, *fit, error) {
	own := 1.0
	if o.Deviation {
		own /= float64(1 + len(bootstrapTurns))
	}
	badColumns := data.dropBadColumns()
	f, err := auto(ctx, data, o.Levels, neighbour, func(share float64) { advance(own * share) })
	if err != nil {
		return Slice{}, nil, err
	}
	s := f.slice()
	s.BadColumns, s.warnings = badColumns, data.fitWarnings(f.residual, f.noise.colour)
	if o.Deviation {
		s.Deviation, err = f.deviation(ctx, o.Levels, func(share float64) { advance((1 - own) * share) })
	}
	return s, f, err
}

// blankSlice stands for a slice without readings, such as a dead row of the detector, which must not end a long run.
func blankSlice(g linop.Geometry, o Options) Slice {
	unknown := func(count int) []float32 { return slices.Repeat([]float32{float32(math.NaN())}, count) }
	s := Slice{Image: unknown(g.Size * g.Size), Residual: unknown(len(g.Angles) * g.Detectors), Noise: math.NaN(), Misfit: math.NaN(),
		warnings: warning("blank", "the image is NaN, since the sinogram has "+noReadingCause)}
	if o.Deviation {
		s.Deviation = unknown(len(s.Image))
	}
	return s
}

// restoreUnits takes a slice from the units of the readings to the user's.
func (s *Slice) restoreUnits(sinogram []float32, unit, pixel float64, method Method) {
	vec.Scale(s.Image, float32(unit/pixel), s.Image)
	for i := range s.Levels {
		s.Levels[i] *= unit / pixel
	}
	vec.Scale(s.Deviation, float32(unit/pixel), s.Deviation)
	s.Noise, s.Rings = s.Noise*unit, s.Rings*unit
	if method == Tikhonov {
		s.Weight *= pixel * pixel
	} else {
		s.Weight *= pixel / unit
	}
	var squares, count float64
	for i, reading := range sinogram {
		residual := float64(s.Residual[i]) * unit
		if finite.Is(reading) {
			squares, count = squares+residual*residual, count+1
		} else {
			residual = math.NaN()
		}
		s.Residual[i] = float32(residual)
	}
	s.Misfit = math.Sqrt(squares / count)
}

func newProjector(ctx context.Context, g linop.Geometry) (*linop.Projector, error) {
	projector, err := linop.NewProjector(g)
	if err != nil {
		return nil, err
	}
	projector.Interrupt = ctx.Done()
	return projector, ctx.Err()
}
