// Package vec has vector kernels for slices of float32.
//
// Each function runs over the length of its first slice. A destination may be one of the sources,
// but may not overlap one at an offset.
package vec
