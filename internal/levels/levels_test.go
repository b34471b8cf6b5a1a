package levels

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestWholeNumbersGiveRounding(t *testing.T) {
	whole := New[float64](3, -2, 0, 1, -1, 2, -3)
	rng := rand.New(rand.NewPCG(1, 0))
	for range 1000 {
		x := 7*rng.Float64() - 3.5
		want := (x - math.Round(x)) * (x - math.Round(x))
		if got := whole.Penalty([]float64{x}); got != want {
			t.Fatalf("penalty at %v is %v, want %v", x, got, want)
		}
	}
}

func TestNearestInSinglePrecision(t *testing.T) {
	x := []float32{-9, 0.25, 0.26, 2, 2.3, 99}
	for i, v := range x {
		x[i] = New[float32](4, 0, 0.5).Nearest(v)
	}
	if want := []float32{0, 0, 0.5, 0.5, 4, 4}; !slices.Equal(x, want) {
		t.Errorf("got %v, want %v", x, want)
	}
}

func TestOneLevelAndRepeatedLevels(t *testing.T) {
	if got := New(2.0).Penalty([]float64{0, 5}); got != 13 {
		t.Errorf("one level: penalty %v, want 13", got)
	}
	for x, want := range map[float64]float64{-1: 0, 0.4: 0, 0.9: 1, 1.1: 1, 4: 5} {
		if got := New(0.0, 1, 1, 1, 5).Nearest(x); got != want {
			t.Errorf("nearest to %v is %v, want %v", x, got, want)
		}
	}
}
