package transport

import "github.com/retrodict/retrodict/dataset"

// shareIn returns how much of part lies in whole, from 0 to 1. An instant belongs to the period that it ends.
func shareIn(part, whole dataset.Period) float64 {
	length := part.End.Sub(part.Start)
	if length <= 0 {
		if part.End.After(whole.Start) && !part.End.After(whole.End) {
			return 1
		}
		return 0
	}
	from, to := max(0, whole.Start.Sub(part.Start)), min(length, whole.End.Sub(part.Start))
	if to <= from {
		return 0
	}
	return float64(to-from) / float64(length)
}
