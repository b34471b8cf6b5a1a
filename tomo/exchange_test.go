package tomo

import (
	"math"
	"testing"

	"github.com/retrodict/retrodict/format/netcdf"
)

func TestDataExchangeVariants(t *testing.T) {
	if err := netcdf.Available(); err != nil {
		t.Skip(err)
	}
	for name, want := range map[string]struct {
		first, last float64
		warnings    int
	}{"sinogram_order.h5": {0, 180, 1}, "acquisition.h5": {-20, 100, 0}} {
		scan, err := Load(t.Context(), Files{Sinogram: "testdata/" + name})
		if err != nil {
			t.Fatal(err)
		}
		if len(scan.Sinograms) != 2 || len(scan.Angles) != 5 || math.Abs(scan.Angles[0]/degree-want.first)+math.Abs(scan.Angles[4]/degree-want.last) > 1e-9 || len(scan.Warnings) != want.warnings {
			t.Fatalf("%s: %d slices at %v, with %v", name, len(scan.Sinograms), scan.Angles, scan.Warnings)
		}
		for slice, sinogram := range scan.Sinograms {
			for i, v := range sinogram {
				if want := float64(slice) + float64(i/6)/10 + float64(i%6)/100; !(math.Abs(float64(v)-want) < 1e-5) {
					t.Fatalf("%s: reading %d of slice %d is %g, want %g", name, i, slice, v, want)
				}
			}
		}
	}
}

func FuzzParseAxes(f *testing.F) {
	for _, seed := range []string{"theta:y:x", "Y: theta_dark :x", "theta:x", "x:x:y", "energy:y:x", ""} {
		f.Add(seed, 3)
	}
	f.Fuzz(func(t *testing.T, attribute string, rank int) {
		order, ok := parseAxes(attribute, rank)
		places := map[int]bool{}
		for _, axis := range order {
			if axis != absent && axis < rank {
				places[axis] = true
			}
		}
		if ok && len(places) != rank {
			t.Errorf("%q gives %v for %d axes", attribute, order, rank)
		}
	})
}
