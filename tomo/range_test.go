package tomo

import "testing"

func FuzzParseRange(f *testing.F) {
	for _, seed := range []string{"0:180:90", "-1e2:3.5:1", "scan.mat:angles", "0:1:NaN", "1:2"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, spec string) {
		if degrees, isRange, err := parseRange(spec); (len(degrees) > 0) != (isRange && err == nil) {
			t.Errorf("%q gives %d angles, %t and %v", spec, len(degrees), isRange, err)
		}
	})
}
