// Package deblur recovers a sharp picture, and the blur itself, from one blurred picture.
//
// The model is g = h∗u + e: the observed picture g is the scene u convolved with a kernel h, plus
// errors e. The scene goes on beyond the borders. Each pixel of e has a precision of its own, so
// saturated lights, stuck pixels and parts that follow another blur are weighed down. Nothing needs
// to be set: the kernel, the noise, the tone curve, the prior and its weight all come from the picture.
package deblur

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/kernel/finite"
	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/internal/parallel"
)

// Method is a scheme of estimation.
type Method int

const (
	// Auto learns the noise and the weights, and weighs down pixels that do not fit.
	Auto Method = iota
	// MAP is the classical scheme, for comparison. It alternates between the most probable scene and
	// the most probable kernel, with weights on a fixed schedule, and trusts every pixel alike.
	MAP
)

func (m Method) String() string {
	if m == MAP {
		return "map"
	}
	return "auto"
}

// Options are the choices of [Restore]. The zero value deblurs blindly.
type Options struct {
	Method Method
	// Kernel is the blur, if it is known. It is scaled to sum to 1. If the picture shows that it is centred
	// on its corner or lies on a background, that is undone.
	Kernel *Kernel
	// KernelSize bounds the width and the height of an estimated kernel. At 0 the bound is a quarter
	// of the picture's shorter side, and at most 201.
	KernelSize int
	// Progress, if set, receives the share of the work that is done. Calls never overlap.
	Progress func(done float64)
}

// Result is a restored picture, and what was learned about it.
type Result struct {
	// Picture has the size, channels, depth and intensity scale of the input. Its lights are not clipped.
	Picture *dataset.Picture
	// Kernel is the blur that was undone. It is a single tap if the picture is sharp already.
	Kernel Kernel
	// Method is the scheme used, and Blind says whether it estimated the kernel.
	Method Method
	Blind  bool
	// Gamma is the power that turned the samples into the light that was blurred: 1, or 2.2 for a tone curve.
	Gamma float64
	// Emission says that the prior was that of points and filaments on a dark background, not that of edges.
	Emission bool
	// Noise is the deviation of the errors, and Weight that of total variation against ½‖e/Noise‖².
	// Both are means over the picture, in its units, and 0 if there was nothing to undo. Weight is 0 under Emission.
	Noise, Weight float64
	// Fit says for each pixel, from 0 to 1, how far it was believed, in the channel where that is least.
	Fit      []float32
	Warnings []retrodict.Warning
}

// Misfit returns the share of pixels that got less than half their weight.
func (r *Result) Misfit() float64 {
	count := 0
	for _, weight := range r.Fit {
		if weight < 0.5 {
			count++
		}
	}
	return float64(count) / float64(len(r.Fit))
}

func (r *Result) warn(code, format string, args ...any) {
	r.Warnings = append(r.Warnings, retrodict.Warningf(code, format, args...))
}

// Restore deblurs a picture. All colours share one kernel, and alpha stays as it is. Samples that are
// NaN, infinite or fully transparent count as unobserved. Nil options mean the defaults.
func Restore(ctx context.Context, picture *dataset.Picture, options *Options) (*Result, error) {
	var o Options
	if options != nil {
		o = *options
	}
	if err := o.check(picture); err != nil {
		return nil, err
	}
	if o.Progress == nil {
		o.Progress = func(float64) {}
	}
	source, err := newSource(picture)
	if err != nil {
		return nil, err
	}
	result := &Result{Method: o.Method, Blind: o.Kernel == nil, Gamma: 1, Fit: filled(picture.Width, picture.Height, 1).pix}
	result.Picture = dataset.NewPicture(picture.Width, picture.Height, len(picture.Channels()), picture.Depth)
	result.Picture.Metadata = picture.Metadata
	for c, channel := range picture.Channels() {
		copy(result.Picture.Channels()[c], channel)
	}
	if source.missing > 0 {
		result.warn("missing-pixels", "the picture has %s with NaN or infinity, filled in from around them", english.Count(source.missing, "sample"))
	}
	kernel, estimating := plane{}, 0.0
	if result.Blind {
		// The search works on a window of bounded size, so its share falls as pictures grow.
		estimating = min(0.85, max(0.2, 2e6/float64(len(picture.Planes)*len(result.Fit))))
		kernel, err = result.findKernel(ctx, source, o, func(done float64) { o.Progress(estimating * done) })
	} else {
		kernel, err = result.readKernel(ctx, source, o.Kernel)
	}
	if err != nil {
		return nil, err
	}
	result.Kernel = Kernel{kernel.w, kernel.h, kernel.pix}
	if len(kernel.pix) > 1 || source.missing > 0 {
		if err := result.undo(ctx, source, kernel, func(done float64) { o.Progress(estimating + (1-estimating)*done) }); err != nil {
			return nil, err
		}
	}
	o.Progress(1)
	return result, nil
}

// undo lets the picture choose the prior and the tone curve, and restores it under a kernel.
func (r *Result) undo(ctx context.Context, s *source, kernel plane, progress func(float64)) error {
	h := plainEdges
	if r.Method == Auto && min(s.w, s.h) >= smallestSide && len(kernel.pix) > 1 {
		h = chooseHypothesis(ctx, s, kernel)
	}
	r.Gamma, r.Emission = h.gamma, h.emission
	light, err := s.linearised(h.gamma)
	if err != nil {
		return err
	}
	if err := r.restoreTiles(ctx, light, kernel, h.emission, progress); err != nil || light == s {
		return err
	}
	parallel.For(len(s.Planes), func(_, c int) { encode(r.Picture.Planes[c], h.gamma, s.white()) })
	// The curve's slope at half of white turns light into the picture's units.
	slope := float64(s.white()) / (h.gamma * math.Pow(0.5, h.gamma-1))
	r.Noise, r.Weight = r.Noise*slope, r.Weight/slope
	return nil
}

// readKernel returns the blur that a given kernel stands for, and says if that is not what its taps are.
func (r *Result) readKernel(ctx context.Context, s *source, given *Kernel) (plane, error) {
	taps, err := given.plane()
	if err != nil {
		return plane{}, err
	}
	readings := readingsOf(taps)
	best := readings[0]
	if len(readings) > 1 && min(s.w, s.h) >= smallestSide {
		v, err := newView(ctx, s, Auto)
		if err != nil {
			return plane{}, err
		}
		best = v.likeliest(readings)
	}
	if best.corner {
		r.warn("kernel-recentred", "the kernel is centred on its corner, so it was moved to the middle")
	}
	if best.offset {
		r.warn("kernel-offset", "the kernel lies on a background that the picture's blur does not have, so that was subtracted")
	}
	return best.kernel, nil
}

func (o Options) check(picture *dataset.Picture) error {
	if picture == nil {
		return fmt.Errorf("there is no picture")
	}
	if err := picture.Check(); err != nil {
		return err
	}
	switch w, h, k := picture.Width, picture.Height, o.Kernel; {
	case o.Method != Auto && o.Method != MAP:
		return fmt.Errorf("there is no method %d; choose Auto or MAP", o.Method)
	case k != nil && (k.Width > w || k.Height > h):
		return fmt.Errorf("the kernel, %d × %d, is larger than the picture, %d × %d; crop the kernel, or check that the two are not swapped", k.Width, k.Height, w, h)
	case o.KernelSize < 0:
		return fmt.Errorf("the kernel size is %d; it must be positive", o.KernelSize)
	case o.KernelSize > min(w, h):
		return fmt.Errorf("a kernel size of %d is larger than the picture, %d × %d; give at most %d", o.KernelSize, w, h, min(w, h))
	}
	return nil
}

const (
	// smallestSide is that of the smallest picture that holds enough edges to show its blur.
	smallestSide = 32
	// largestRadius bounds the search unless the options say otherwise.
	largestRadius = 100
)

// findKernel estimates the blur, and warns where the estimate has its limits.
func (r *Result) findKernel(ctx context.Context, s *source, o Options, progress func(float64)) (kernel plane, err error) {
	radius := min(min(s.w, s.h)/8, largestRadius)
	if o.KernelSize > 0 {
		radius = (o.KernelSize - 1) / 2
	}
	if min(s.w, s.h) < smallestSide {
		r.warn("too-small", "the picture is left as it is: finding a blur takes at least %d × %[1]d pixels; give the kernel if it is known", smallestSide)
		return identity(), nil
	}
	best, err := estimate(ctx, s, radius, o.Method, progress)
	if err != nil {
		return plane{}, err
	}
	if kernel = best.kernel; !best.earnsItsPlace() {
		r.warn("no-blur", "no blur common to the whole picture was found, so the picture is left as it is")
		return identity(), nil
	}
	if best.uncertain() {
		r.warn("uncertain-kernel", "the blur that was found fits only loosely: the picture has few clear edges, or its blur changes from place to place; compare the result with the original")
	}
	if inner := framed(kernel, radius-1, radius-1); vec.Sum(inner.pix) < 0.98 {
		r.warn("kernel-at-limit", "the blur fills the %d × %[1]d pixels that were searched, and may be longer; try a larger kernel size", 2*radius+1)
	}
	return kernel, nil
}

// Kernel is a point spread function, stored row by row: the picture of one point of light. Its centre
// is the tap in column Width/2 of row Height/2, counted from 0 and rounded down.
type Kernel struct {
	Width, Height int
	Taps          []float32
}

// Picture returns the kernel as a grey picture whose peak is white.
func (k Kernel) Picture() *dataset.Picture {
	return Scaled(&dataset.Picture{Width: k.Width, Height: k.Height, Planes: [][]float32{k.Taps}}, slices.Max(k.Taps))
}

// plane checks the kernel, and returns a copy that sums to 1.
func (k Kernel) plane() (plane, error) {
	if k.Width < 1 || k.Height < 1 || len(k.Taps) != k.Width*k.Height {
		return plane{}, fmt.Errorf("the kernel has %d taps, not %d × %d", len(k.Taps), k.Width, k.Height)
	}
	var sum, size float64
	for i, tap := range k.Taps {
		x, y := i%k.Width, i/k.Width
		if !finite.Is(tap) {
			return plane{}, fmt.Errorf("the kernel has %v in row %d, column %d; every tap must be a number", tap, y+1, x+1)
		}
		sum, size = sum+float64(tap), size+math.Abs(float64(tap))
	}
	if sum <= 1e-4*size {
		return plane{}, fmt.Errorf("the kernel sums to zero or less, so it keeps no light; give the picture of one point of light, whose taps have a positive sum")
	}
	taps := slices.Clone(k.Taps)
	for i, tap := range taps {
		taps[i] = float32(float64(tap) / sum)
	}
	return plane{k.Width, k.Height, taps}, nil
}
