//go:build !amd64

package fft

var families = [...]*kernels{&portable}
