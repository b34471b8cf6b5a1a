// Package english words numbers for messages, and makes text from files safe to show.
package english

import (
	"math"
	"strconv"
	"strings"
)

// Count returns "1 step" or "3 steps", for a noun whose plural ends in s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Figure rounds v to three significant digits for people to read: 0.0123, 255, 15300, 1.53e19.
// An undefined value is a dash.
func Figure(v float64) string {
	switch {
	case math.IsNaN(v):
		return "–"
	case math.IsInf(v, 1):
		return "∞"
	case math.IsInf(v, -1):
		return "-∞"
	case v == 0:
		return "0"
	}
	scientific := strconv.FormatFloat(v, 'e', 2, 64)
	digits, power, _ := strings.Cut(scientific, "e")
	exponent, _ := strconv.Atoi(power)
	if exponent < -3 || exponent > 5 {
		return digits + "e" + strconv.Itoa(exponent)
	}
	rounded, _ := strconv.ParseFloat(scientific, 64)
	return strconv.FormatFloat(rounded, 'f', max(0, 2-exponent), 64)
}

// Decimal rounds v to two decimal places.
func Decimal(v float64) string {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return Figure(v)
	}
	// Adding 0 turns −0 into 0.
	return strconv.FormatFloat(math.Round(100*v)/100+0, 'f', 2, 64)
}
