package dense

import "gonum.org/v1/gonum/floats"

// Dot returns Σ x[i]·y[i] over the length of x.
func Dot(x, y []float64) float64 { return floats.Dot(x, y[:len(x)]) }

// Axpy adds a·x to dst over the length of x.
func Axpy(dst []float64, a float64, x []float64) { floats.AddScaled(dst[:len(x)], a, x) }
