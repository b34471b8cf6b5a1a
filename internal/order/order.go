// Package order finds order statistics in linear time, by Hoare's selection.
package order

// Quantile returns the value with the share p of values under it. It reorders them.
func Quantile[F float32 | float64](values []F, p float64) F {
	rank := min(int(p*float64(len(values))), len(values)-1)
	Select(values, rank, func(v F) float64 { return float64(v) })
	return values[rank]
}

// OfSorted returns the value that lies the share p of the way through rising values, or the one before that place.
func OfSorted[F float32 | float64](sorted []F, p float64) F {
	return sorted[int(p*float64(len(sorted)-1))]
}

// Select reorders items so that none before the given rank has a larger key than the one there, and none after it a smaller.
func Select[T any](items []T, rank int, key func(T) float64) {
	for low, high := 0, len(items)-1; low < high; {
		pivot, i, j := key(items[rank]), low, high
		for i <= j {
			for key(items[i]) < pivot {
				i++
			}
			for key(items[j]) > pivot {
				j--
			}
			if i <= j {
				items[i], items[j] = items[j], items[i]
				i, j = i+1, j-1
			}
		}
		if j < rank {
			low = i
		}
		if rank < i {
			high = j
		}
	}
}

// UpperDeviation returns the deviation of normal noise around 0, from its upper quartile. Neither clipping at 0 nor a few
// large values move that. It reorders the values.
func UpperDeviation(values []float64) float64 {
	const quartile = 0.6745
	return max(0, Quantile(values, 0.75)) / quartile
}
