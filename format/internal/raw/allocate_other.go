//go:build !linux

package raw

// Allocate returns room for numbers that are about to be written.
func Allocate(count int) []float64 { return make([]float64, count) }
