package tomo

import (
	"slices"

	"github.com/retrodict/retrodict/internal/kernel/vec"
)

// haar returns the undecimated Haar details of a periodic signal, at widths 1, 2, 4 and so on, up to a quarter of its
// length. White noise has half its variance in the first, a quarter in the next, and so on.
func haar(signal []float32) (details [][]float32) {
	smooth := slices.Clone(signal)
	for width := 1; width <= len(signal)/4; width *= 2 {
		detail := slices.Concat(smooth[width:], smooth[:width])
		vec.Combine(detail, -0.5, detail, 0.5, smooth)
		vec.Sub(smooth, smooth, detail)
		details = append(details, detail)
	}
	return details
}

// haarNoise is the variance that white noise of variance 1 has in the details of a level.
func haarNoise(level int) float32 { return 1 / float32(int(2)<<level) }

// unhaar is the transpose of haar, for a signal of length n. Of untouched details, it returns the signal less its broadest part.
func unhaar(details [][]float32, n int) []float32 {
	signal, next := make([]float32, n), make([]float32, n)
	for level, detail := range slices.Backward(details) {
		for k := range signal {
			before := (k + n - 1<<level) % n
			next[k] = (signal[k] + signal[before] + detail[k] - detail[before]) / 2
		}
		signal, next = next, signal
	}
	return signal
}

// boxMean returns the mean of each value and those within reach of it. The ends repeat.
func boxMean(signal []float32, reach int) []float32 {
	n := len(signal)
	means, sum := make([]float32, n), 0.0
	for k := -reach; k < n+reach; k++ {
		if sum += float64(signal[min(max(k, 0), n-1)]); k >= reach {
			means[k-reach] = float32(sum / float64(2*reach+1))
			sum -= float64(signal[max(k-2*reach, 0)])
		}
	}
	return means
}

// blurred returns a square image that is not negative under a near Gaussian, whose deviation is about reach pixels.
func blurred(image []float32, size, reach int) []float32 {
	for range 2 {
		turned := make([]float32, len(image))
		for y := range size {
			for x, v := range boxMean(boxMean(boxMean(image[y*size:][:size], reach), reach), reach-1) {
				turned[x*size+y] = max(v, 0)
			}
		}
		image = turned
	}
	return image
}
