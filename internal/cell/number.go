// Package cell reads numbers, dates and positions as people and programs spell them in tables.
package cell

import (
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/width"
)

// Plain reads a number with a decimal point, as Go, C or Fortran print it (1.0D-06 and 1.2-105 too), NaN and Inf included.
// The result is the nearest float64.
func Plain(s string) (float64, bool) {
	if v, length := Leading(s); length == len(s) && length > 0 {
		return v, true
	}
	if s == "" || strings.IndexByte(s, '_') >= 0 {
		return 0, false
	}
	v, err := strconv.ParseFloat(s, 64)
	if err == nil {
		return v, true
	}
	if at := strings.IndexAny(s, "dD"); at > 0 {
		s = s[:at] + "e" + s[at+1:]
	} else if at := len(s) - 4; at > 0 && (s[at] == '-' || s[at] == '+') && strings.Contains(s[:at], ".") {
		s = s[:at] + "e" + s[at:] // Fortran drops the E to make room for a third digit
	} else {
		return 0, false
	}
	v, err = strconv.ParseFloat(s, 64)
	return v, err == nil
}

// Number reads what [Plain] does, and numbers as spreadsheets show them: 0,5 or 1 234,5 or 1,234.5 or −3 or 5%.
// A lone comma or point is taken as the decimal mark; [DecimalMark] tells where that is a guess.
func Number(s string) (float64, bool) {
	if v, ok := Plain(s); ok {
		return v, true
	}
	s, percent := strings.CutSuffix(s, "%")
	plain, _, ok := respell(strings.TrimRight(s, " \u00a0"))
	if !ok {
		return 0, false
	}
	v, ok := Plain(plain)
	if percent {
		v /= 100
	}
	return v, ok && !math.IsInf(v, 0)
}

// DecimalMark returns the decimal mark of a number, '.' or ',', or 0 if it shows none. It is not sure
// when the mark could as well set off thousands, as in 1,234.
func DecimalMark(s string) (mark byte, sure bool) {
	plain, mark, ok := respell(s)
	if !ok {
		return 0, false
	}
	whole, fraction, _ := strings.Cut(strings.TrimLeft(plain, "+-"), ".")
	return mark, len(fraction) != 3 || !allDigits(fraction) || whole == "" || len(whole) > 3 || whole[0] == '0'
}

// respell drops the marks between thousands, and turns a decimal comma into a point.
func respell(s string) (plain string, mark byte, ok bool) {
	s = strings.TrimPrefix(strings.ReplaceAll(width.Fold.String(s), "−", "-"), "'")
	if digits, trailing := strings.CutSuffix(s, "-"); trailing && strings.ContainsAny(digits, ".,") && !strings.ContainsAny(digits, "+-") {
		s = "-" + digits // as ledgers write it
	}
	unsigned := strings.TrimLeft(s, "+-")
	if unsigned == "" || !strings.Contains("0123456789.,", unsigned[:1]) {
		return "", 0, false
	}
	whole, fraction := unsigned, ""
	if at := strings.LastIndexAny(unsigned, ".,"); at >= 0 {
		if mark = unsigned[at]; strings.IndexByte(unsigned, mark) == at {
			whole, fraction = unsigned[:at], "."+unsigned[at+1:]
		} else {
			mark = '.' + ',' - mark // it sets off thousands, so the other one is the decimal mark
		}
	}
	const separators = ".,'’ \u00a0\u2009\u202f"
	if strings.ContainsAny(whole, separators) {
		groups := strings.FieldsFunc(whole, func(r rune) bool { return strings.ContainsRune(separators, r) })
		for i, group := range groups {
			if !allDigits(group) || len(group) > 3 || i > 0 && len(group) < 3 || len(groups) < 2 || groups[0][0] == '0' {
				return "", 0, false
			}
		}
		whole = strings.Join(groups, "")
	}
	return s[:len(s)-len(unsigned)] + whole + fraction, mark, true
}

func allDigits(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// Missing reports whether a cell is empty, or one of the usual ways to say so.
func Missing(s string) bool {
	if len(s) > 9 {
		return false
	}
	switch strings.ToLower(s) {
	case "", "nan", "-nan", "na", "n/a", "n.a.", "#n/a", "#nv", "<na>", "nat", "null", `\n`, "none", "missing", "no data", "-", "--", "---", "–", "—", "?", ".":
		return true
	}
	return false
}

// Degrees reads a longitude or latitude, such as -80.63, 80.63°W or 80°37'48"W.
// hemispheres holds the letters of its positive and its negative side: "EW" or "NS".
func Degrees(s, hemispheres string) (float64, bool) {
	if v, ok := Number(s); ok {
		return v, true
	}
	s = strings.ToUpper(s)
	sign := 1.0
	if strings.Contains(s, hemispheres[1:]) || strings.HasPrefix(s, "-") {
		sign = -1
	}
	parts := strings.FieldsFunc(strings.Trim(strings.TrimPrefix(s, "-"), hemispheres+" "), func(r rune) bool { return strings.ContainsRune(`°º'′’"″ `, r) })
	degrees := 0.0
	for i, part := range parts {
		v, ok := Number(part)
		if !ok || i > 2 || v < 0 || i > 0 && v >= 60 {
			return 0, false
		}
		degrees += v / math.Pow(60, float64(i))
	}
	return sign * degrees, len(parts) > 0
}
