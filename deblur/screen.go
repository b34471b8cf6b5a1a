package deblur

import (
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/internal/order"
)

// allowance is how far a blur lets a pixel stand out from its four neighbours.
type allowance struct {
	// scene holds for an ordinary scene of full contrast.
	scene float32
	// point holds for a point of light, however bright, as a share of its height above its surroundings.
	point float32
}

// anyBlur is the allowance while the kernel is not known.
var anyBlur = allowance{scene: 0.08, point: 0.6}

// screen returns a copy of seen that is also 0 at each pixel that stands out more than is allowed.
// If the kernel is known, it must also stand out in what the kernel leaves unexplained.
// Where such pixels crowd together, the whole patch is broken, and it is cleared in seen as well.
func screen(image, seen plane, allowed allowance, unexplained func(sound plane) []float32) plane {
	sound, w := seen.clone(), image.w
	if min(w, image.h) < 2*cell {
		return sound
	}
	// Each row is extended by its own ends, and the image by its first and last rows.
	height, padded := newPlane(w, image.h), make([]float32, w+2)
	for y := range image.h {
		row := image.row(y)
		copy(padded[1:], row)
		padded[0], padded[w+1] = row[0], row[w-1]
		curvature(height.row(y), row, padded, padded[2:], image.row(max(y-1, 0)), image.row(min(y+1, image.h-1)))
	}
	// A pixel next to a stuck one stands out a quarter as far, and is sound.
	around := append(append(make([]float32, w), height.pix...), make([]float32, w)...)
	limit := max(allowed.scene, 8*order.OfSorted(sample(height.pix), 0.75))
	clearPeaks(sound.pix, height.pix, around[w-1:], around[w+1:], around, around[2*w:], image.pix, image.pooled(cell).pix, limit, allowed.point)
	if unexplained != nil && vec.Sum(sound.pix) < vec.Sum(seen.pix) {
		acquitRegions(sound, seen, height, plane{w, image.h, unexplained(sound)})
	}
	const crowded = 0.12 // the share of a cell
	broken := height
	vec.Sub(broken.pix, seen.pix, sound.pix)
	if vec.Sum(broken.pix) < crowded*cell*cell {
		return sound
	}
	density := broken.pooled(cell)
	broken.soften(5)
	clearPatches(seen.pix, sound.pix, broken.pix, density.pix, crowded)
	return sound
}

// acquitRegions trusts the suspect pixels again around which only a small share of the height is unexplained.
func acquitRegions(sound, seen, height, unexplained plane) {
	suspect := make([]float32, len(sound.pix))
	vec.Sub(suspect, seen.pix, sound.pix)
	vec.Clamp(unexplained.pix, unexplained.pix, 0, math.MaxFloat32)
	for _, p := range [...]plane{height, unexplained} {
		vec.Mul(p.pix, p.pix, suspect)
		p.soften(4)
	}
	acquit(sound.pix, seen.pix, height.pix, unexplained.pix, 0.03)
}

// cell is the side of the neighbourhood that a pixel is compared with.
const cell = 8

func allowanceOf(kernel plane) allowance {
	k := framed(kernel, kernel.w/2+2, kernel.h/2+2)
	height := make([]float32, len(k.pix)-2*k.w)
	curvature(height, k.pix[k.w:], k.pix[k.w-1:], k.pix[k.w+1:], k.pix, k.pix[2*k.w:])
	return allowance{
		scene: max(0.04, float32(math.Sqrt(vec.Dot(height, height)))),
		point: min(anyBlur.point, 1.3*slices.Max(height)/slices.Max(k.pix)),
	}
}

// mended returns image with the pixels where sound is 0 interpolated along their row and their column.
func mended(image, sound plane) plane {
	if vec.Sum(sound.pix) == float64(len(sound.pix)) {
		return image
	}
	sum, weight := newPlane(image.w, image.h), newPlane(image.w, image.h)
	// Each sound pixel at the end of a gap speaks into it, more faintly with the distance.
	reach := func(from, step, count int) {
		for distance, i := 1, from+step; distance <= count && sound.pix[i] == 0; distance, i = distance+1, i+step {
			sum.pix[i] += image.pix[from] / float32(distance)
			weight.pix[i] += 1 / float32(distance)
		}
	}
	for y := range image.h {
		for x, ok := range sound.row(y) {
			if i := y*image.w + x; ok == 0 {
				if x > 0 && sound.pix[i-1] > 0 {
					reach(i-1, 1, image.w-x)
				}
				if x+1 < image.w && sound.pix[i+1] > 0 {
					reach(i+1, -1, x+1)
				}
				if y > 0 && sound.pix[i-image.w] > 0 {
					reach(i-image.w, image.w, image.h-y)
				}
				if y+1 < image.h && sound.pix[i+image.w] > 0 {
					reach(i+image.w, -image.w, y+1)
				}
			}
		}
	}
	patch(sum.pix, weight.pix, image.pix)
	return sum
}

// unexplained returns how far each pixel of an image stands out by more than the kernel and the noise allow.
func (r *restorer) unexplained(image, seen, sound plane) []float32 {
	const deviations = 3
	r.load(image, mended(image, sound), sound)
	light := r.sharp.clone()
	light.soften(2)
	law, _ := r.measureLaw(r.sharp.pix, light.pix)
	r.load(image, mended(image, seen), seen)
	r.filter(r.rhs, r.sharp.pix, r.stop)
	law.variances(light.pix, light.pix)
	beyondNoise(r.rhs, light.pix, deviations*deviations*r.stopGain)
	return r.asPlane(r.rhs).crop(r.left, r.top, image.w, image.h).pix
}
