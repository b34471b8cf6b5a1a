package deblur

import (
	"math"

	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/internal/order"
)

// The functions here find the parts of a picture that can tell hypotheses apart. They look at the middle channel.

// busiest returns the window of a size where the upper quartile of the contrast over a distance is highest.
// A few broken pixels, however wild, do not move a quartile.
func (s *source) busiest(w, h, distance int) (best window) {
	const stops, pairs = 6, 300
	pix, step := s.Planes[len(s.Planes)/2], min(distance, w/2, h/2)
	most, changes := float32(-1), make([]float32, 0, pairs)
	for stop := range stops * stops {
		part := window{stop % stops * (s.w - w) / (stops - 1), stop / stops * (s.h - h) / (stops - 1), w, h}
		changes = append(changes[:0], 0)
		for i := range spread((w-step)*(h-step), pairs) {
			from := (part.y+i/(w-step))*s.w + part.x + i%(w-step)
			if to := from + step*(s.w+1); s.seen(pix[from], from) && s.seen(pix[to], to) {
				changes = append(changes, vec.Abs(pix[to]-pix[from]))
			}
		}
		if contrast := order.OfSorted(sample(changes), 0.75); contrast > most {
			most, best = contrast, part
		}
	}
	return best
}

// brightOnDark reports whether the picture is skewed toward light about its medians over blocks of a side,
// and either has much of its light above them or is as skewed as only stars make it.
// It also returns the window of a size around the block that is most so.
func (s *source) brightOnDark(width, height, side int) (best window, ok bool) {
	const leastShare, leastSkewness, stars = 0.5, 2, 8
	w, h := min(side, s.w), min(side, s.h)
	across, down := s.w/w, s.h/h
	var medians []float32
	var light, variance, skew, most float64
	squares := make([]float32, w*h)
	for i := range spread(across*down, 500) {
		x, y := i%across*w, i/across*h
		block, _ := s.read(len(s.Planes)/2, window{x, y, w, h})
		block.softenWith(squares, 1) // The median of a few photons would be a whole number.
		median := order.OfSorted(sampleOf(block.pix, 50), 0.5)
		vec.Shift(block.pix, -median, block.pix)
		vec.Mul(squares, block.pix, block.pix)
		cubes := vec.Dot(squares, block.pix)
		if cubes > most {
			most, best = cubes, window{min(max(0, x+(w-width)/2), s.w-width), min(max(0, y+(h-height)/2), s.h-height), width, height}
		}
		medians, light, variance, skew = append(medians, median), light+vec.Sum(block.pix), variance+vec.Sum(squares), skew+cubes
	}
	diffuse := float64(w*h) * (vec.Sum(medians) - float64(len(medians))*float64(order.OfSorted(sample(medians), 0.1)))
	skewness := skew * math.Sqrt(float64(len(medians)*w*h)) / math.Pow(variance, 1.5)
	return best, light > leastShare*diffuse && skewness > leastSkewness || skewness > stars
}
