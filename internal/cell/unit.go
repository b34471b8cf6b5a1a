package cell

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var (
	unitSpellings = strings.NewReplacer("μ", "u", "micro", "u", "−", "-", "**", "", "^", "", "{", "", "}", "", " per ", "/", "·", " ", "⋅", " ", "*", " ", "_", " ")
	negativePower = regexp.MustCompile(`[ .]*([a-zA-Z]+?) ?-(\d)`)
	unitWords     = strings.NewReplacer("/hour", "/h", "/hr", "/h", "/sec", "/s", "(", "", ")", "", " ", "")
)

// UnitKey returns what the spellings of one unit have in common: Bq/m3, Bq/m³, bq m-3 and Bq.m^-3 all give "bq/m3".
// Case counts only in the prefix M, since MBq is not mBq.
func UnitKey(unit string) string {
	unit = unitSpellings.Replace(norm.NFKC.String(strings.TrimSpace(unit)))
	unit = negativePower.ReplaceAllStringFunc(unit, func(factor string) string {
		name, power, _ := strings.Cut(strings.TrimLeft(factor, " ."), "-")
		return "/" + name + strings.TrimPrefix(power, "1")
	})
	key := unitWords.Replace(strings.ToLower(unit))
	if strings.HasPrefix(unit, "M") && unit != strings.ToUpper(unit) {
		return "M" + key[1:]
	}
	return key
}

// SpeciesKey returns what the spellings of one species have in common: Cs-137, cs137 and ¹³⁷Cs all give "cs137",
// and Xe-133m and 133mXe give "xe133m".
func SpeciesKey(name string) string {
	key := strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return r
	}, Fold(name))
	element := strings.TrimLeft(key, "0123456789")
	mass := key[:len(key)-len(element)]
	if len(element) == 3 && element[0] == 'm' && mass != "" {
		return element[1:] + mass + "m"
	}
	return element + mass
}
