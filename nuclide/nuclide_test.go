package nuclide_test

import (
	"math"
	"strings"
	"testing"

	"github.com/retrodict/retrodict/nuclide"
)

func TestSpellings(t *testing.T) {
	for written, want := range map[string]string{"cs137": "Cs-137", "¹³⁷Cs": "Cs-137", " I 131": "I-131", "133mXe": "Xe-133m", "XE_133": "Xe-133", "54Mn": "Mn-54", "99Mo": "Mo-99"} {
		if n, err := nuclide.Find(written); err != nil || n.Name != want {
			t.Errorf("%q is %v, %v; want %s", written, n, err, want)
		}
	}
	for written, want := range map[string]string{"Cs-139": "Cs-134, Cs-136", "methane": "not a nuclide", "": "not a nuclide"} {
		if _, err := nuclide.Find(written); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, which lacks %q", written, err, want)
		}
	}
}

// The rates are as FLEXPART files record them.
func TestDecayConstants(t *testing.T) {
	for name, want := range map[string]float64{"Xe-133": 1.5295586e-6, "I-131": 1.0003163e-6} {
		if n, _ := nuclide.Find(name); math.Abs(n.DecayConstant()/want-1) > 1e-3 {
			t.Errorf("%s decays at %g a second, want %g", name, n.DecayConstant(), want)
		}
	}
}
