package deblur

import (
	"errors"
	"math"
	"slices"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/kernel/finite"
	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/internal/order"
)

// source is the observed picture, with the scale on which the work is done. That scale comes from the
// samples alone, so that the depth and the unit of the file do not matter.
type source struct {
	*dataset.Picture
	w, h int
	// A sample is offset + span·v, where v is about in [0, 1].
	offset, span float32
	// lowest and saturated are values of v: the least that a scene can have, and where clipping sets in.
	lowest, saturated float32
	missing           int
}

func newSource(picture *dataset.Picture) (*source, error) {
	s := &source{Picture: picture, w: picture.Width, h: picture.Height}
	low, high := float32(math.MaxFloat32), float32(-math.MaxFloat32)
	var picked []float32
	for _, channel := range picture.Planes {
		for i, v := range channel {
			switch {
			case !finite.Is(v):
				s.missing++
			case (v < low || v > high) && s.seen(v, i):
				low, high = min(low, v), max(high, v)
			}
		}
		for i := range spread(len(channel), sampleSize) {
			if s.seen(channel[i], i) {
				picked = append(picked, channel[i])
			}
		}
	}
	if s.missing == len(picture.Planes)*s.w*s.h {
		return nil, errors.New("every sample of the picture is NaN or infinite")
	}
	if low > high { // All is transparent.
		low, high = 0, 0
	}
	if !finite.Is(high - low) {
		return nil, errors.New("the samples span more than single precision holds; scale the picture, and mark missing pixels with NaN")
	}
	s.offset, s.span = low, high-low
	// Stuck and clipped pixels lie at the ends of the range, and say nothing about the contrast.
	picked = slices.DeleteFunc(picked, func(v float32) bool { return v == low || v == high })
	if slices.Sort(picked); len(picked) > 100 {
		bulk := order.OfSorted(picked, 0.99) - order.OfSorted(picked, 0.01)
		s.offset, s.span = order.OfSorted(picked, 0.01), max(bulk, min(s.span/4, 16*bulk))
	}
	if s.span < 1e-30 {
		s.span = 1
	}
	s.saturated, s.lowest = math.MaxFloat32, -math.MaxFloat32
	if from := high - 0.015*(high-low); s.pilesUp(from, high) {
		s.saturated = (from - s.offset) / s.span
	}
	if low >= 0 {
		s.lowest = -s.offset / s.span
	}
	return s, nil
}

// pilesUp reports whether more samples lie between from and high than in a band as wide just below.
// An unclipped picture thins out toward its brightest sample.
func (s *source) pilesUp(from, high float32) bool {
	var top, both float64
	for _, channel := range s.Planes {
		top, both = top+countWithin(channel, from, high), both+countWithin(channel, 2*from-high, high)
	}
	return top > both-top
}

func (s *source) seen(v float32, pixel int) bool {
	return finite.Is(v) && (s.Alpha == nil || s.Alpha[pixel] > 0)
}

// read returns a part of one channel on the working scale, and a mask that is 1 where it was observed.
// The rest is 0 in both.
func (s *source) read(channel int, part window) (image, seen plane) {
	image, seen = plane{s.w, s.h, s.Planes[channel]}.crop(part.x, part.y, part.w, part.h), filled(part.w, part.h, 1)
	for i := 0; i < len(image.pix) && (s.missing > 0 || s.Alpha != nil); i++ {
		if !s.seen(image.pix[i], (part.y+i/part.w)*s.w+part.x+i%part.w) {
			image.pix[i], seen.pix[i] = s.offset, 0
		}
	}
	vec.Shift(image.pix, -s.offset, image.pix)
	vec.Scale(image.pix, 1/s.span, image.pix)
	const wildest = 1e6 // Squares of sums of these stay finite.
	vec.Clamp(image.pix, image.pix, -wildest, wildest)
	return image, seen
}

// window is a part of a picture.
type window struct{ x, y, w, h int }
