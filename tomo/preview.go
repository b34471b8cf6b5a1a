package tomo

import (
	"slices"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/kernel/vec"
)

// White returns a positive attenuation to show as white: the image's highest, unless a few specks would leave the rest dark.
func White(image []float32) float32 {
	peak := slices.Max(image)
	if !(peak > 0) {
		return 1
	}
	return min(peak, max(peak/4, 1.25*sampledQuantile(image, 0.998)))
}

// Preview returns a square image as a 16-bit picture that runs from black at 0 to white.
func Preview(image []float32, size int, white float32) *dataset.Picture {
	p := dataset.NewPicture(size, size, 1, dataset.Depth16)
	vec.Scale(p.Planes[0], 1/white, image)
	vec.Clamp(p.Planes[0], p.Planes[0], 0, 1)
	return p
}
