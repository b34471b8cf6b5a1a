package transport

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
	"github.com/retrodict/retrodict/nuclide"
)

// unit is the unit of a reading, such as kBq/m²: so many of a base, per something.
type unit struct {
	// base is "Bq", "g", "Sv" or "mol/mol", or empty for an unknown one.
	base string
	size float64
	// per is "m3", "m2", "kg" or, for a dose rate, "s". It is empty for anything else.
	per string
}

var (
	prefixes = map[string]float64{"": 1, "f": 1e-15, "p": 1e-12, "n": 1e-9, "u": 1e-6, "m": 1e-3, "k": 1e3, "M": 1e6}
	// A gray of gamma rays in air counts as a sievert: which dose is meant is a matter of the coefficients.
	bases         = map[string]unit{"bq": {base: "Bq", size: 1}, "ci": {base: "Bq", size: 3.7e10}, "g": {base: "g", size: 1}, "sv": {base: "Sv", size: 1}, "gy": {base: "Sv", size: 1}}
	moleFractions = map[string]float64{"mol/mol": 1, "ppm": 1e-6, "ppmv": 1e-6, "umol/mol": 1e-6, "ppb": 1e-9, "ppbv": 1e-9, "nmol/mol": 1e-9, "ppt": 1e-12, "pptv": 1e-12, "pmol/mol": 1e-12}
	denominators  = map[string]unit{"m3": {size: 1, per: "m3"}, "scm": {size: 1, per: "m3"}, "cm3": {size: 1e-6, per: "m3"},
		"m2": {size: 1, per: "m2"}, "cm2": {size: 1e-4, per: "m2"}, "km2": {size: 1e6, per: "m2"}, "kg": {size: 1, per: "kg"}, "s": {size: 1, per: "s"}, "h": {size: 3600, per: "s"}}
)

func parseUnit(text string) unit {
	key := cell.UnitKey(text)
	if size, ok := moleFractions[key]; ok {
		return unit{base: "mol/mol", size: size}
	}
	above, below, _ := strings.Cut(key, "/")
	denominator, known := denominators[below]
	for name, base := range bases {
		if prefix, ok := strings.CutSuffix(above, name); ok && known && prefixes[prefix] > 0 {
			return unit{base.base, prefixes[prefix] * base.size / denominator.size, denominator.per}
		}
	}
	return unit{per: denominator.per}
}

// medium returns what a unit shows to have been measured, if anything.
func (u unit) medium() string {
	switch {
	case u.per == "m3":
		return dataset.Air
	case u.per == "m2":
		return dataset.Deposit
	case u.base == "Sv":
		return dataset.Dose
	}
	return ""
}

func isModelled(medium string) bool {
	return medium == dataset.Air || medium == dataset.Deposit || medium == dataset.Dose
}

// readingKinds holds what each reading measured, with its unit parsed.
type readingKinds struct {
	kinds []readingKind
	of    []int
}

type readingKind struct {
	dataset.Kind
	unit unit
	// scale turns a value per m³, m², kg or second, in the unit of the release, into the reading's unit.
	scale float64
}

func (k readingKinds) at(reading int) *readingKind { return &k.kinds[k.of[reading]] }

func (k readingKinds) has(medium string) bool {
	return slices.ContainsFunc(k.kinds, func(kind readingKind) bool { return kind.Medium == medium })
}

// classify finds the kinds of so many readings. A medium that is not stated follows from the unit, or else stays empty.
// If the kinds differ in what they count, such as Bq/m³, kBq/m² and µSv/h, it also returns the unit of release that serves them all.
func classify(at *dataset.Measurements, readings int, n *notes) (k readingKinds, released string) {
	kinds, of := at.Kinds(readings)
	k.of = of
	for _, kind := range kinds {
		kind.Unit = cmp.Or(kind.Unit, at.Unit)
		u := parseUnit(kind.Unit)
		switch shown := u.medium(); {
		case isModelled(kind.Medium):
		case shown != "":
			kind.Medium = shown
		case kind.Medium != "" && kind.Unit == "":
			n.addOnce("kind_unknown", "the kind %q is not air, ground or dose, and has no unit to show which it is; it is taken as not stated", kind.Medium)
			kind.Medium = ""
		}
		if _, err := nuclide.Find(kind.Species); kind.Medium == dataset.Dose && err != nil {
			kind.Species = "" // such as "total gamma"
		}
		k.kinds = append(k.kinds, readingKind{kind, u, 1})
	}
	modelled := slices.DeleteFunc(slices.Clone(k.kinds), func(kind readingKind) bool { return kind.Medium != "" && !isModelled(kind.Medium) })
	if !slices.ContainsFunc(modelled, func(kind readingKind) bool {
		first := modelled[0].unit
		return kind.Medium == dataset.Dose || kind.unit.base != first.base || kind.unit.size != first.size
	}) {
		return k, ""
	}
	var counted, unknown []string
	for i, kind := range k.kinds {
		switch base := strings.Replace(kind.unit.base, "Sv", "Bq", 1); {
		case kind.Medium != "" && !isModelled(kind.Medium):
		case base == "":
			unknown = withSpecies(unknown, cmp.Or(kind.Unit, "no unit"))
		default:
			counted, k.kinds[i].scale = withSpecies(counted, base), 1/kind.unit.size
		}
	}
	if unknown != nil {
		n.add("unit_unknown", "readings with %s are taken to be in the unit of the release per m³ or m² or, if they are dose rates, in Sv/s; state a unit such as Bq/m³ or nSv/h", strings.Join(unknown, " or "))
	}
	if len(counted) == 1 {
		released = counted[0]
	}
	return k, released
}

// airDensity returns the density of the International Standard Atmosphere's troposphere and lower stratosphere, in kg/m³,
// at a height above the sea in metres.
func airDensity(height float64) float64 {
	const tropopause = 11000
	return 1.225 * math.Pow(1-2.25577e-5*min(height, tropopause), 4.25588) * math.Exp(-max(0, height-tropopause)/6341.6)
}

// terrainAt returns the height of the ground above the sea, which is taken as 0 where it is not known.
func terrainAt(terrain []float64, cell int) float64 {
	if terrain == nil || math.IsNaN(terrain[cell]) {
		return 0
	}
	return terrain[cell]
}

// layerAt returns the layer that holds a height, or -1 above them all.
func layerAt(tops []float64, height float64) int {
	return slices.IndexFunc(tops, func(top float64) bool { return height <= top })
}

// layerBounds returns the bottom and the top of a layer.
func layerBounds(tops []float64, layer int) (bottom, top float64) {
	if layer > 0 {
		bottom = tops[layer-1]
	}
	return bottom, tops[layer]
}

// airConversion returns what turns a run's value in air into what a reading counts, per m³ or per kg, and remembers what is to be said of it.
type airConversion struct{ converted, perKilogram, moleFraction bool }

func (c *airConversion) factor(runIsPerKilogram bool, reading unit, altitude float64) float64 {
	switch {
	case reading.base == "mol/mol":
		c.moleFraction = true
		return 1
	case runIsPerKilogram && reading.per == "m3":
		c.converted = true
		return airDensity(altitude)
	case !runIsPerKilogram && reading.per == "kg":
		c.converted = true
		return 1 / airDensity(altitude)
	}
	c.perKilogram = c.perKilogram || runIsPerKilogram && reading.per != "kg"
	return 1
}

func (c *airConversion) report(n *notes) {
	if c.converted {
		n.add("air_density", "mixing ratios, per kg of air, and concentrations, per m³, were converted with the density of the standard atmosphere, which may be a tenth off")
	}
	if c.moleFraction {
		n.add("mole_fraction", "the readings are mole fractions, such as ppb, and the runs' values are taken to be in that unit too; if the runs give a mass per m³ or per kg, convert the readings to that")
	}
	if c.perKilogram {
		n.add("mixing_ratio", "the runs give mixing ratios (IND_RECEPTOR=2), so the readings are taken to be per kg of air; if they are per m³, state their unit, and they are converted")
	}
}
