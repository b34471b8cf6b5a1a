// Package levels is the preference for a few values: g(x) = (x − the nearest level)².
//
// With the whole numbers as levels it is (x − round x)². The gradient of g is 2·(x − nearest), and
// (x − nearest)² with the nearest level held fixed lies above g, so minimising that never raises g.
package levels

import (
	"slices"

	"github.com/retrodict/retrodict/linop"
)

// Set holds at least one level, in rising order.
type Set[T linop.Float] []T

// New returns the set of the given values, which may come in any order.
func New[T linop.Float](values ...T) Set[T] { return slices.Sorted(slices.Values(values)) }

// Index returns the position of the level nearest to x. Halfway between two, it is the lower one.
func (s Set[T]) Index(x T) int {
	low, high := 0, len(s)-1
	for low < high {
		if middle := (low + high) / 2; x-s[middle] > s[middle+1]-x {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// Nearest returns the level nearest to x.
func (s Set[T]) Nearest(x T) T { return s[s.Index(x)] }

// Penalty returns Σ (x[i] − its nearest level)².
func (s Set[T]) Penalty(x []T) (sum float64) {
	for _, v := range x {
		gap := float64(v - s.Nearest(v))
		sum += gap * gap
	}
	return sum
}
