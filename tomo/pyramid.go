package tomo

import (
	"cmp"
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/kernel/vec"
)

// pyramid returns the readings for ever smaller images, down to the first that is at most the given size, coarsest first.
func pyramid(finest *readings, size int) []*readings {
	all := []*readings{finest}
	for all[0].Size > size {
		coarse := all[0].halved()
		if coarse.Check() != nil {
			break
		}
		all = slices.Insert(all, 0, coarse)
	}
	return all
}

// finest reports whether the readings are those of the user's own grid.
func (r *readings) finest() bool { return r.Pixel == 1 }

// halved returns the readings for an image of half the size. It merges the detector pixels and the views that such
// an image cannot tell apart.
func (r *readings) halved() *readings {
	c := &readings{Geometry: r.Geometry, unit: r.unit}
	c.Size = (r.Size + 1) / 2
	c.Pixel = r.Pixel * float64(r.Size) / float64(c.Size)
	bin := max(1, int(math.Sqrt2*c.Pixel/r.PitchAtAxis()))
	c.Detectors, c.Pitch = r.Detectors/bin, r.Pitch*float64(bin)
	c.AxisOffset = (r.Axis()+0.5)/float64(bin) - float64(c.Detectors)/2
	c.Angles = nil
	// Between two views this close, the image's rim moves by little more than a pixel.
	nearby := 2.4 / float64(c.Size)
	for views := sortedViews(r.Angles); len(views) > 0; {
		merged := 1
		for merged < len(views) && r.Angles[views[merged]]-r.Angles[views[0]] < nearby {
			merged++
		}
		c.appendView(r, views[:merged], bin)
		views = views[merged:]
	}
	return c
}

func (r *readings) appendView(fine *readings, views []int, bin int) {
	values, observed := make([]float32, r.Detectors), make([]float32, r.Detectors)
	var angle float64
	for _, view := range views {
		angle += fine.Angles[view] / float64(len(views))
		for k := range r.Detectors {
			for i := view*fine.Detectors + k*bin; i < view*fine.Detectors+(k+1)*bin; i++ {
				values[k] += fine.values[i]
				observed[k] += fine.observed[i]
			}
		}
	}
	share := 1 / float32(len(views)*bin)
	vec.Scale(values, share, values)
	vec.Scale(observed, share, observed)
	r.Angles, r.values, r.observed = append(r.Angles, angle), append(r.values, values...), append(r.observed, observed...)
}

func sortedViews(angles []float64) []int {
	views := make([]int, len(angles))
	for i := range views {
		views[i] = i
	}
	slices.SortStableFunc(views, func(a, b int) int { return cmp.Compare(angles[a], angles[b]) })
	return views
}

// enlarge interpolates a square image linearly to a finer grid over the same area.
func enlarge(dst []float32, size int, coarse []float32, coarseSize int) {
	between := func(i int) (before, after int, share float32) {
		at := max(0, (float32(i)+0.5)*float32(coarseSize)/float32(size)-0.5)
		return int(at), min(int(at)+1, coarseSize-1), at - float32(int(at))
	}
	wide := make([]float32, coarseSize*size)
	for x := range size {
		left, right, share := between(x)
		for y := range coarseSize {
			wide[y*size+x] = (1-share)*coarse[y*coarseSize+left] + share*coarse[y*coarseSize+right]
		}
	}
	for y := range size {
		above, below, share := between(y)
		vec.Combine(dst[y*size:][:size], 1-share, wide[above*size:], share, wide[below*size:])
	}
}
