package deblur

import (
	"context"
	"math"
	"slices"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/kernel/finite"
	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/internal/order"
	"github.com/retrodict/retrodict/internal/parallel"
)

// hypothesis is what a restoration assumes besides the kernel.
type hypothesis struct {
	// gamma is the power that turns the samples into the light that was blurred.
	gamma float64
	// emission says that the scene is points and filaments on a dark background, not surfaces with edges.
	emission bool
}

// plainEdges is the hypothesis that stands unless another predicts better.
var plainEdges = hypothesis{gamma: 1}

// chooseHypothesis lets cross-validation on small parts of the picture choose the prior, and then the tone curve.
func chooseHypothesis(ctx context.Context, s *source, kernel plane) hypothesis {
	// Where the priors predict alike, the one of emission resolves more.
	const tie = 0.01
	// A tone curve that is not there does more harm than one that is missed.
	const margin = 0.008
	side, blur := min(128, max(64, int(math.Sqrt(float64(s.w*s.h)))/2)), int(spreadOf(kernel))+1
	// In a part not much larger than the kernel, the unobserved rim can explain anything.
	least := 4 * max(kernel.w, kernel.h)
	w, h := min(s.w, max(least, side+kernel.w)), min(s.h, max(least, side+kernel.h))
	emission, curved := hypothesis{gamma: 1, emission: true}, hypothesis{gamma: cameraGamma}
	if part, ok := s.brightOnDark(w, h, max(32, 12*blur)); ok && emission.lead(ctx, s.excerpt(part), kernel) > -tie {
		return emission
	}
	// A picture with negative samples has no tone curve.
	if s.lowest > -math.MaxFloat32 && curved.lead(ctx, s.excerpt(s.busiest(w, h, blur)), kernel) > margin {
		return curved
	}
	return plainEdges
}

// excerpt returns a part of the middle channel, with NaN where it was not observed.
func (s *source) excerpt(at window) *dataset.Picture {
	x, y, w, h := at.x, at.y, at.w, at.h
	part := plane{s.w, s.h, s.Planes[len(s.Planes)/2]}.crop(x, y, w, h)
	for i, v := range part.pix {
		if !s.seen(v, (y+i/w)*s.w+x+i%w) {
			part.pix[i] = float32(math.NaN())
		}
	}
	return &dataset.Picture{Width: w, Height: h, Planes: [][]float32{part.pix}}
}

// lead says, from −1 to 1, how much better the hypothesis than [plainEdges] predicts pixels that are left out.
// It is NaN if the part cannot tell.
func (h hypothesis) lead(ctx context.Context, part *dataset.Picture, kernel plane) float64 {
	var left []int
	for i := range spread(len(part.Planes[0]), len(part.Planes[0])/8) {
		if finite.Is(part.Planes[0][i]) {
			left = append(left, i)
		}
	}
	var squares [2][]float32
	parallel.For(len(squares), func(_, i int) { squares[i] = [...]hypothesis{h, plainEdges}[i].squaredErrors(ctx, part, kernel, left) })
	if len(sample(squares[0])) == 0 || len(sample(squares[1])) == 0 {
		return math.NaN()
	}
	if h.gamma != 1 { // Near black the curve magnifies every error, and the noise is clipped.
		white := slices.Max(gathered(part.Planes[0], left)) + 1e-20
		for j, i := range left {
			square := part.Planes[0][i] * part.Planes[0][i] / (white * white)
			squares[0][j], squares[1][j] = square*squares[0][j], square*squares[1][j]
		}
	}
	// Each error counts against the sum of both, so that neither a bright star nor a stuck pixel decides alone.
	noise, sum := 2*order.OfSorted(sample(squares[1]), 0.9)+1e-30, 0.0
	for i, own := range squares[0] {
		if vote := (squares[1][i] - own) / (squares[1][i] + own + noise); finite.Is(vote) {
			sum += float64(vote)
		}
	}
	return sum / float64(len(left))
}

// squaredErrors restores a grey picture without some of its pixels, and returns how far it misses each, as a share of white.
func (h hypothesis) squaredErrors(ctx context.Context, part *dataset.Picture, kernel plane, left []int) []float32 {
	s, err := newSource(part)
	if err != nil {
		return nil
	}
	white := s.white()
	if s, err = s.linearised(h.gamma); err != nil {
		return nil
	}
	r := newRestorer(&tiling{result: &Result{}, source: s, kernel: kernel, emission: h.emission}, s.w, s.h)
	r.solver.MaxIterations /= 2 // The prediction settles long before the scene does.
	r.open(0, window{0, 0, s.w, s.h})
	m, kept, places := r.measure(), filled(r.sharp.w, r.sharp.h, 1), make([]int, len(left))
	sound := slices.Clone(r.noise.Weights)
	for j, i := range left {
		at := (r.top+i/s.w)*r.sharp.w + r.left + i%s.w
		places[j], kept.pix[at], r.seen[at], r.noise.Weights[at] = at, 0, 0, 0
	}
	sound = gathered(sound, places)
	copy(r.sharp.pix, mended(r.sharp, kept).pix)
	if _, err := r.fit(ctx, m); err != nil {
		return nil
	}
	r.blur.Apply(r.residual.pix, r.sharp.pix)
	misses := gathered(r.residual.pix, places)
	vec.Scale(misses, s.span, misses)
	vec.Shift(misses, s.offset, misses)
	encode(misses, h.gamma, white)
	vec.Combine(misses, 1/white, misses, -1/white, gathered(part.Planes[0], left))
	vec.Mul(misses, misses, misses)
	vec.Div(misses, misses, sound) // Not finite where the pixel looks broken.
	return misses
}
