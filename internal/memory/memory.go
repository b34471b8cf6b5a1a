// Package memory allocates large arrays of numbers so that touching them for the first time costs little.
// In a short run, page faults can take longer than the arithmetic.
package memory

import "unsafe"

const (
	page     = 4 << 10
	hugePage = 2 << 20
)

// Room returns zeros that the caller will write before it reads them. Large arrays ask for huge pages.
func Room[T any](count int) []T {
	data := make([]T, count)
	if size := uintptr(count) * unsafe.Sizeof(*new(T)); size >= hugePage {
		askForHugePages(unsafe.Pointer(&data[0]), size)
	}
	return data
}

// Zeros returns zeros that may be read first, as sums are. It writes to each page: one that is first read faults
// a second time when it is written, and that fault stops every core.
func Zeros[T float32 | float64](count int) []T {
	data := Room[T](count)
	for i := 0; i < count; i += page / int(unsafe.Sizeof(*new(T))) {
		data[i] = 0
	}
	return data
}
