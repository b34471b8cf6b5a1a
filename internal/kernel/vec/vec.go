// Package vec has vector kernels for slices of float32, the precision of images.
//
// Each function runs over the length of its first slice. A destination may be one of the sources,
// but may not overlap one at an offset.
package vec

import "math"

// Abs returns |x|.
func Abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// Sqrt returns √x.
func Sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
