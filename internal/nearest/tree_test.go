package nearest

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSearchAgainstSorting(t *testing.T) {
	rng, points := rand.New(rand.NewPCG(1, 1)), make([]Point, 300)
	for i := range points {
		points[i] = Point{rng.Float64(), rng.Float64(), 0, rng.Float64()}
	}
	search, found := NewTree(points).Search(), make([]int32, 6)
	search.Skip = func(point int32) bool { return point%3 == 0 }
	for i := range int32(len(points)) {
		var want []int32
		for other := range i {
			if !search.Skip(other) {
				want = append(want, other)
			}
		}
		slices.SortFunc(want, func(a, b int32) int {
			return cmp.Compare(points[i].SquareTo(&points[a]), points[i].SquareTo(&points[b]))
		})
		search.Before = i
		if search.Find(&points[i], found); !slices.Equal(found, append(want, -1, -1, -1, -1, -1, -1)[:6]) {
			t.Fatalf("near point %d: %v, want %v", i, found, want)
		}
	}
}
