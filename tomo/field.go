package tomo

import (
	"context"
	"math"
	"slices"

	"github.com/retrodict/retrodict/linop"
)

const (
	// truncatedField is how many detectors wide an object is taken to be, when its shadow passes their ends.
	truncatedField = 1.6
	// A wider image must fit better by the factor trialMargin, on a grid of at most trialSize.
	trialSize, trialMargin = 64, 1.25
)

// widenToObject enlarges the image if the object reaches past it. Otherwise the matter outside would have to be
// explained by the pixels inside. A wide shadow may also come from the image's corners, so a coarse fit decides.
func (r *readings) widenToObject(ctx context.Context) error {
	wider := *r
	if wider.Geometry = r.holdingObject(); wider.Size == r.Size {
		return nil
	}
	narrow, wide := pyramid(r, trialSize), pyramid(&wider, 1)
	if len(wide) >= len(narrow) {
		narrowMisfit, err := trialMisfit(ctx, r, narrow[0].Size)
		if err != nil {
			return err
		}
		wideMisfit, err := trialMisfit(ctx, &wider, wide[len(wide)-len(narrow)].Size)
		if err != nil || narrowMisfit < trialMargin*wideMisfit {
			return err
		}
	}
	r.Geometry = wider.Geometry
	return nil
}

// holdingObject returns the geometry of an image that holds the object's shadow, as far as the source and a bound on the
// work allow. The parity of the size stays.
func (r *readings) holdingObject() linop.Geometry {
	reach := r.shadowReach()
	if r.truncated() {
		reach *= truncatedField
	}
	most := max(3*r.Size, int(truncatedField*float64(r.Detectors)))
	wider := r.Geometry
	for margin := min(int(math.Ceil(reach-float64(r.Size)/2)), (most-r.Size)/2); margin > 0; margin = margin * 3 / 4 {
		if wider.Size = r.Size + 2*margin; wider.Check() == nil {
			return wider
		}
	}
	return r.Geometry
}

// shadowReach returns how far from the axis, in pixels, the rays still meet matter in more than a stray view.
func (r *readings) shadowReach() float64 {
	threshold, reaches := float32(airShare+3*r.roughness()), []float32{}
	for row := range slices.Chunk(r.values, r.Detectors) {
		var reach float64
		for k := 1; k < len(row)-1; k++ {
			if min(row[k-1], row[k], row[k+1]) > threshold {
				reach = max(reach, math.Abs(float64(k)-r.Axis())+1.5)
			}
		}
		reaches = append(reaches, float32(reach))
	}
	reach := float64(sampledQuantile(reaches, 0.95))
	return reach * r.PitchAtAxis() * math.Cos(r.FanAngle(r.Axis()+reach))
}

// crop returns the middle of a square image.
func crop(image []float32, from, to int) []float32 {
	if from == to {
		return image
	}
	middle, margin := make([]float32, 0, to*to), (from-to)/2
	for y := range to {
		middle = append(middle, image[(y+margin)*from+margin:][:to]...)
	}
	return middle
}
