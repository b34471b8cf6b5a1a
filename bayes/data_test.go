package bayes

import (
	"os"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/format"
)

// public reads a problem from the folder of public data sets.
func public(t testing.TB, matrix, readings string) *retrodict.Problem {
	folder := os.Getenv("RETRODICT_DATA")
	if folder == "" {
		t.Skip("RETRODICT_DATA is not set")
	}
	m, err := format.ReadArray(t.Context(), filepath.Join(folder, matrix))
	if err != nil {
		t.Fatal(err)
	}
	y, err := format.ReadMeasurements(t.Context(), filepath.Join(folder, readings))
	if err != nil {
		t.Fatal(err)
	}
	return &retrodict.Problem{M: mat.NewDense(m.Shape[0], m.Shape[1], m.Data), Y: y.Value, Details: y.Details}
}

// ETEX-I released 340 kg at a steady rate in steps 64 to 75.
func TestETEX(t *testing.T) {
	p, truth := public(t, "etex/etex.mat:M", "etex/measurements.csv"), box(120, 64, 76, 28.3)
	published := solve(t, p, LSAPC{}, nil).X
	wantNear(t, "LS-APC's total", floats.Sum(published), 255, 1)
	wantNear(t, "its share in the true window", floats.Sum(published[64:76])/floats.Sum(published), 1, 0.1)

	result := solve(t, p, Auto{}, nil)
	lower, _, upper := totalOf(result)
	if got, peer := floats.Distance(result.X, truth, 1), floats.Distance(published, truth, 1); got > 0.8*peer || !(lower < 340 && 340 < upper) {
		t.Errorf("the default is off by %.0f kg in all, against %.0f, and gives %.0f to %.0f kg", got, peer, lower, upper)
	}
}

func BenchmarkAcceleration(b *testing.B) {
	for _, c := range [][3]string{{"ETEX", "etex/etex.mat:M", "etex/etex.mat:y"}, {"Fukushima", "fukushima/matrixGFSXe.mat", "fukushima/measXe.mat"}} {
		for _, plain := range []bool{true, false} {
			b.Run(c[0]+map[bool]string{true: "/plain", false: "/accelerated"}[plain], func(b *testing.B) {
				p := public(b, c[1], c[2])
				for b.Loop() {
					result := solve(b, p, LSAPC{Options{Unaccelerated: plain}}, nil)
					b.ReportMetric(float64(result.Iterations), "iterations")
					b.ReportMetric(floats.Sum(result.X), "total")
				}
			})
		}
	}
}
