package deblur

import (
	"context"
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/kernel/fft"
	"github.com/retrodict/retrodict/internal/kernel/vec"
)

// noiseCost, times the noise's variance, is added to the cost of an edge so that noise draws none.
const noiseCost = 2

// level is the estimation at one scale. It alternates between a sketch of the scene, made of flat
// areas and sharp edges, and the kernel that turns the sketch into the picture.
type level struct {
	*canvas
	schedule
	radius    int     // bounds the kernel
	robust    bool    // whether pixels that do not fit are weighed down
	leastCost float64 // of an edge, at which the sketch is sparse enough
	variance  float64 // of the noise

	optics       []float32    // the transfer function of the softness
	data, sketch fft.Spectrum // of the completed picture and of canvas.sharp
	across, down []float32    // the sketch's edges
	emphasis     []float32    // the weight of each frequency in the kernel's fit
	work         []float32
	taps         tapSolver
}

func newLevel(image, trust plane, rim int, plan schedule) *level {
	l := &level{canvas: newCanvas(image.w+rim, image.h+rim), schedule: plan}
	l.load(image, image, trust)
	l.data, l.sketch = l.plan.NewSpectrum(), l.plan.NewSpectrum()
	l.across, l.down, l.work = l.newPlane().pix, l.newPlane().pix, l.newPlane().pix
	l.optics, l.emphasis = make([]float32, len(l.power)), make([]float32, len(l.power))
	for i, roughness := range l.roughness {
		l.optics[i] = float32(math.Exp(-plan.softness * plan.softness * float64(roughness) / 2))
	}
	l.plan.Forward(l.data, l.observed.pix)
	const secondDifferences = 0.4 // their weight against first differences
	emphasise(l.emphasis, l.roughness, l.optics, secondDifferences)
	return l
}

// balance lowers the emphasis on directions in which the picture has more than its share of edges.
// One long line would otherwise draw a streak of its own into the kernel.
func (l *level) balance() {
	const sectors = 24
	power, sector := make([]float32, len(l.power)), sectorsOf(l.plan, sectors)
	l.data.Power(power)
	var energy [sectors]float64
	for i := range power {
		energy[sector[i]] += float64(power[i] * l.roughness[i])
	}
	sorted := energy
	slices.Sort(sorted[:])
	var weight [sectors]float32
	for s, e := range energy {
		weight[s] = float32(min(1, (sorted[sectors/2]+1e-20)/(e+1e-20)))
	}
	for i, s := range sector {
		l.emphasis[i] *= weight[s]
	}
}

func (l *level) setKernel(kernel plane) {
	l.blur.SetKernel(kernel.pix, kernel.w)
	l.transfer.Filter(l.optics, l.transfer)
	l.transfer.Power(l.power)
}

// improve runs one round.
func (l *level) improve(ctx context.Context, kernel plane, round int) plane {
	if round == 0 && l.ceiling > 0 {
		kernel = shaved(kernel.clone(), l.ceiling)
	}
	l.setKernel(kernel)
	if round > 0 {
		l.predict()
		l.complete()
	}
	cost := l.sketchScene(ctx, float64(round)/float64(l.rounds-1))
	if l.predict(); l.robust {
		l.noise.Learn(l.residual.pix, 0, 1e-3)
	}
	l.complete()
	const leastGroup = 0.02
	kernel, dx, dy := centred(pruned(l.fit(kernel, cost), l.haze, leastGroup))
	if dx != 0 || dy != 0 { // The sketch moves the other way.
		n := len(l.work)
		shift := ((dy*l.sharp.w+dx)%n + n) % n
		copy(l.work[shift:], l.sharp.pix)
		copy(l.work, l.sharp.pix[n-shift:])
		l.plan.Forward(l.sketch, l.work)
	}
	return kernel
}

// sketchScene draws the sketch for a share of the way through the rounds, and returns the cost of an edge.
// A sketch says nothing about the kernel unless its edges are few, so in a busy scene they cost more than scheduled.
func (l *level) sketchScene(ctx context.Context, progress float64) (cost float64) {
	const tolerance = 1.5 // for the first round, which has no estimate of the cost yet
	cost = max(l.firstCost*math.Pow(l.lastCost/l.firstCost, progress)+noiseCost*l.variance, l.leastCost)
	for {
		l.draw(ctx, cost)
		vec.Mul(l.work, l.across, l.across)
		vec.MulAdd(l.work, l.down, l.down)
		vec.Mul(l.work, l.work, l.noise.Trust)
		excess := countWithin(l.work, 0, math.MaxFloat32) / (vec.Sum(l.noise.Trust) + 1) / (l.edgeShare * (1 + progress))
		if l.leastCost = cost * excess; progress > 0 || excess < tolerance || cost > 1 || ctx.Err() != nil {
			return cost
		}
		cost *= excess * excess
	}
}

// predict sets the residual of the sketch.
func (l *level) predict() {
	l.spectrum.Mul(l.sketch, l.transfer)
	l.plan.Inverse(l.residual.pix, l.spectrum)
	vec.Sub(l.residual.pix, l.observed.pix, l.residual.pix)
}

// complete lets the prediction stand in for the rim and for pixels that are weighed down. All pixels
// then count alike, so that each least-squares problem is diagonal in frequency.
func (l *level) complete() {
	impute(l.work, l.observed.pix, l.residual.pix, l.noise.Weights)
	l.plan.Forward(l.data, l.work)
}

// draw minimises ‖g − h∗u‖² + cost·(the number of pixels with a gradient), by half-quadratic
// splitting: it keeps the gradients above a falling threshold, and ties u to them ever more firmly.
// Each call starts from the picture, since a sketch that is carried over drifts toward no blur.
// It gives up when the context ends.
func (l *level) draw(ctx context.Context, cost float64) {
	const firstThreshold, fall, firmest = 0.2, 1.8, 30
	const completeEvery = 4
	u, w, n := l.sharp.pix, l.sharp.w, len(l.sharp.pix)
	copy(u, l.observed.pix)
	for step, threshold := 0, firstThreshold; step == 0 || threshold > cost/firmest; step, threshold = step+1, threshold/fall {
		if ctx.Err() != nil {
			return
		}
		if step%completeEvery == 0 {
			if step > 0 {
				l.predict()
				l.complete()
			}
			l.data.MulConj(l.data, l.transfer)
		}
		// Pairing each pixel with its left and right neighbour in turn favours neither diagonal.
		leftward := step%2 == 1
		neighbours(l.work, u, w, leftward)
		keepEdges(l.across[:n-w], l.down, u, l.work, u[w:], float32(threshold))
		keepEdges(l.across[n-w:], l.down[n-w:], u[n-w:], l.work[n-w:], u, float32(threshold))
		neighbours(l.work, l.across, w, !leftward)
		converge(l.work[w:], l.across[w:], l.work[w:], l.down[w:], l.down)
		converge(l.work[:w], l.across, l.work, l.down, l.down[n-w:])
		l.plan.Through(u, l.work, l.spectrum, func(part fft.Spectrum, from int) {
			to, data := from+len(part.Re), l.data.From(from)
			solveBins(l.sketch.Re[from:to], l.sketch.Im[from:], part.Re, part.Im, data.Re, data.Im, l.power[from:], l.roughness[from:], float32(cost/threshold))
		})
	}
}

// neighbours sets each pixel of dst to its right or left neighbour in src, wrapping around in each row.
func neighbours(dst, src []float32, width int, left bool) {
	if left {
		copy(dst[1:], src)
	} else {
		copy(dst, src[1:])
	}
	for first, last := 0, width-1; first < len(src); first, last = first+width, last+width {
		if left {
			dst[first] = src[last]
		} else {
			dst[last] = src[first]
		}
	}
}
