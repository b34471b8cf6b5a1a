package english

import (
	"math"
	"testing"
)

func TestFigure(t *testing.T) {
	for v, want := range map[float64]string{
		0: "0", 254.6: "255", 15349: "15300", 0.012345: "0.0123", 9.996: "10.0", -3: "-3.00",
		999999: "1.00e6", 1.53e19: "1.53e19", 4.2e-7: "4.20e-7", math.Inf(1): "∞", math.NaN(): "–",
	} {
		if got := Figure(v); got != want {
			t.Errorf("Figure(%g) = %s, want %s", v, got, want)
		}
	}
}
