// Package nuclide holds the half-lives of the radionuclides that are usually measured after a release.
//
// The values are those of ICRP Publication 107, Nuclear Decay Data for Dosimetric Calculations (2008),
// as the Python package radioactivedecay 0.6.1 distributes them.
package nuclide

import (
	"fmt"
	"math"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Nuclide is a radioactive isotope.
type Nuclide struct {
	// Name is such as "Cs-137" or "Xe-133m".
	Name string
	// HalfLife is in seconds, since some are too long for a time.Duration.
	HalfLife float64
}

// DecayConstant returns ln 2 over the half-life, per second.
func (n Nuclide) DecayConstant() float64 { return math.Ln2 / n.HalfLife }

// Find returns the nuclide of a name such as "Cs-137", "cs137", "137Cs" or "133mXe".
func Find(name string) (Nuclide, error) {
	written := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(name))
	var isotopes []string
	for _, n := range table {
		element, mass, _ := strings.Cut(strings.ToLower(n.Name), "-")
		if written == element+mass || written == mass+element {
			return n, nil
		}
		if strings.TrimFunc(written, unicode.IsDigit) == element {
			isotopes = append(isotopes, n.Name)
		}
	}
	if isotopes != nil {
		return Nuclide{}, fmt.Errorf("the half-life of %q is not built in, though those of %s are; check the name, or give the half-life", name, strings.Join(isotopes, ", "))
	}
	return Nuclide{}, fmt.Errorf("%q is not a nuclide whose half-life is built in; write it as Cs-137 or Xe-133m, or give the half-life", name)
}

const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour
	year   = 365.2422 * day
)

var table = [...]Nuclide{
	{"H-3", 12.32 * year},
	{"Be-7", 53.22 * day},
	{"C-14", 5700 * year},
	{"Na-22", 2.6019 * year},
	{"Na-24", 14.959 * hour},
	{"Ar-37", 35.04 * day},
	{"Ar-41", 109.61 * minute},
	{"Cr-51", 27.7025 * day},
	{"Mn-54", 312.12 * day},
	{"Fe-59", 44.495 * day},
	{"Co-58", 70.86 * day},
	{"Co-60", 5.2713 * year},
	{"Zn-65", 244.06 * day},
	{"Se-75", 119.779 * day},
	{"Kr-85", 10.756 * year},
	{"Kr-85m", 4.48 * hour},
	{"Kr-87", 76.3 * minute},
	{"Kr-88", 2.84 * hour},
	{"Rb-86", 18.642 * day},
	{"Rb-88", 17.78 * minute},
	{"Sr-89", 50.53 * day},
	{"Sr-90", 28.79 * year},
	{"Sr-91", 9.63 * hour},
	{"Y-90", 64.1 * hour},
	{"Y-91", 58.51 * day},
	{"Zr-95", 64.032 * day},
	{"Zr-97", 16.744 * hour},
	{"Nb-95", 34.991 * day},
	{"Mo-99", 65.94 * hour},
	{"Tc-99m", 6.015 * hour},
	{"Ru-103", 39.26 * day},
	{"Ru-105", 4.44 * hour},
	{"Ru-106", 373.59 * day},
	{"Rh-105", 35.36 * hour},
	{"Ag-110m", 249.76 * day},
	{"Sb-125", 2.75856 * year},
	{"Sb-127", 3.85 * day},
	{"Te-127m", 109 * day},
	{"Te-129", 69.6 * minute},
	{"Te-129m", 33.6 * day},
	{"Te-131m", 30 * hour},
	{"Te-132", 3.204 * day},
	{"I-123", 13.27 * hour},
	{"I-125", 59.4 * day},
	{"I-129", 1.57e+07 * year},
	{"I-131", 8.0207 * day},
	{"I-132", 2.295 * hour},
	{"I-133", 20.8 * hour},
	{"I-134", 52.5 * minute},
	{"I-135", 6.57 * hour},
	{"Xe-127", 36.4 * day},
	{"Xe-131m", 11.84 * day},
	{"Xe-133", 5.243 * day},
	{"Xe-133m", 2.19 * day},
	{"Xe-135", 9.14 * hour},
	{"Xe-135m", 15.29 * minute},
	{"Xe-138", 14.08 * minute},
	{"Cs-134", 2.0648 * year},
	{"Cs-136", 13.16 * day},
	{"Cs-137", 30.1671 * year},
	{"Cs-138", 33.41 * minute},
	{"Ba-140", 12.752 * day},
	{"La-140", 1.6781 * day},
	{"Ce-141", 32.508 * day},
	{"Ce-143", 33.039 * hour},
	{"Ce-144", 284.91 * day},
	{"Pr-143", 13.57 * day},
	{"Nd-147", 10.98 * day},
	{"Ir-192", 73.827 * day},
	{"Pb-210", 22.2 * year},
	{"Po-210", 138.376 * day},
	{"Rn-222", 3.8235 * day},
	{"Np-239", 2.3565 * day},
	{"Pu-238", 87.7 * year},
	{"Pu-239", 24110 * year},
	{"Pu-240", 6564 * year},
	{"Pu-241", 14.35 * year},
	{"Am-241", 432.2 * year},
	{"Cm-242", 162.8 * day},
	{"Cm-244", 18.1 * year},
}
