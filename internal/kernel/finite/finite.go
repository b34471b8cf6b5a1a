// Package finite tells numbers from NaN and the infinities.
package finite

import "slices"

// Is reports whether v is neither NaN nor infinite.
func Is[F float32 | float64](v F) bool { return v*0 == 0 }

// FirstNot returns the index of the first value that is NaN or infinite, or -1.
func FirstNot[F float32 | float64](values []F) int {
	return slices.IndexFunc(values, func(v F) bool { return !Is(v) })
}
