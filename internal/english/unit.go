package english

import (
	"math"
	"slices"
	"strings"
)

// prefixes are those of the SI, a factor of 1000 apart.
var prefixes = []string{"a", "f", "p", "n", "µ", "m", "", "k", "M", "G", "T", "P", "E", "Z"}

// Prefixed returns the unit in which a value of that size reads best, and the factor that converts to it:
// for 5.5e6 TBq, "EBq" and 1e-6. A unit stays as it is while the size lies from 0.01 to 9999, or if it takes no prefix.
func Prefixed(size float64, unit string) (shown string, factor float64) {
	size = math.Abs(size)
	if !(size > 0 && size < 0.01 || size >= 9995 && size <= math.MaxFloat64) {
		return unit, 1
	}
	head, tail := unit, ""
	if i := strings.IndexAny(unit, "/ "); i >= 0 {
		head, tail = unit[:i], unit[i:]
	}
	for _, base := range []string{"Bq", "Ci", "Sv", "Gy", "g", "mol"} {
		prefix, found := strings.CutSuffix(head, base)
		from := slices.Index(prefixes, strings.NewReplacer("u", "µ", "μ", "µ").Replace(prefix))
		if found && from >= 0 {
			// 999.5 rounds to 1000, which is 1.00 of the next.
			to := min(max(from+int(math.Floor(math.Log10(size/0.9995)/3)), 0), len(prefixes)-1)
			return strings.Replace(prefixes[to]+base, "Mg", "t", 1) + tail, math.Pow10(3 * (from - to))
		}
	}
	return unit, 1
}

// Quantity is [Figure] with a unit, which may be empty or change its prefix: 5.54 EBq.
func Quantity(v float64, unit string) string {
	unit, factor := Prefixed(v, unit)
	return strings.TrimSpace(Figure(v*factor) + " " + unit)
}
