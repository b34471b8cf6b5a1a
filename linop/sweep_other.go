//go:build !amd64

package linop

func sweep(sums, at []float32, t *integral, m *mapping, _ float32) { sweepPortable(sums, at, t, m) }
