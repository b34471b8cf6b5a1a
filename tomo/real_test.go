package tomo_test

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/retrodict/retrodict/format/picture"
	"github.com/retrodict/retrodict/tomo"
)

func dataFile(t testing.TB, name string) string {
	t.Helper()
	folder := os.Getenv("RETRODICT_DATA")
	if folder == "" {
		t.Skip("RETRODICT_DATA is not set")
	}
	return filepath.Join(folder, "ct", name)
}

func TestDataExchangeNeedsNothingElse(t *testing.T) {
	loaded, err := tomo.Load(t.Context(), tomo.Files{Sinogram: dataFile(t, "tooth.h5")})
	if err != nil {
		t.Fatal(err)
	}
	axis, err := tomo.FindAxis(t.Context(), loaded.Scan)
	if err != nil || math.Abs(axis-296.2) > 0.5 || !loaded.DataExchange || len(loaded.Sinograms) != 2 || len(loaded.Inputs) != 4 {
		t.Errorf("the axis is at %.2f, with %d slices from %v: %v", axis, len(loaded.Sinograms), loaded.Inputs, err)
	}
}

// The scan is of the Helsinki Tomography Challenge 2022, and covers 60°. Half its resolution keeps the test quick.
func TestRealLimitedAngleScan(t *testing.T) {
	file := dataFile(t, "htc2022_ta_sparse_example.mat")
	scan, err := tomo.Load(t.Context(), tomo.Files{Sinogram: file + ":CtDataLimited.sinogram", Angles: file + ":CtDataLimited.parameters.angles"})
	if err != nil {
		t.Fatal(err)
	}
	scan.SourceToAxis, scan.SourceToDetector, scan.Pitch, scan.Pixel, scan.Size = 410.66, 553.74, 0.2, 2*0.14832, 256
	truth, err := picture.Read(dataFile(t, "htc2022_ta_full_recon_fbp_seg.png"))
	if err != nil {
		t.Fatal(err)
	}
	slice := reconstruct(t, scan.Scan, tomo.Options{Levels: 2})
	var got, want []float64
	for i, v := range truth.Planes[0] {
		got, want = append(got, math.Round(float64(slice.Image[i/1024*256+i%512/2])/slice.Levels[1])), append(want, float64(v))
	}
	if score := stat.Correlation(got, want, nil); score < 0.95 {
		t.Errorf("the correlation is %.3f", score)
	}
}
