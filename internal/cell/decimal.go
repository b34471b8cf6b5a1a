package cell

import (
	"math"
	"math/big"
	"math/bits"
	"strings"
	"sync"
)

// Leading reads the number that s begins with, rounded to the nearest float64, and returns its length. Finding where
// a number ends while reading it is what makes large tables fast. The length is 0 for what needs [Plain]: anything but
// digits with a point and an exponent, over 19 digits, an extreme exponent, or a value too close to a tie.
func Leading(s string) (v float64, length int) {
	rest := s
	if len(s) > 0 && s[0] == '-' {
		rest = s[1:]
	}
	unsigned, digits, count, power := rest, uint64(0), 0, 0
	for ; count < len(rest) && rest[count]-'0' <= 9; count++ {
		digits = 10*digits + uint64(rest[count]-'0')
	}
	if count == 0 {
		return 0, 0
	}
	if rest = rest[count:]; len(rest) > 0 && rest[0] == '.' {
		rest = rest[1:]
		before := len(rest)
		for run := 8; run == 8; rest = rest[run:] {
			var value uint64
			value, run = digitRun(rest)
			digits = digits*wholePowers[run] + value
		}
		power = len(rest) - before
	}
	if count -= power; count > 19 && count-leadingZeros(unsigned) > 19 {
		return 0, 0
	}
	if len(rest) >= 4 && rest[0]|0x21 == 'e' { // e, E, d or D, with a sign and two or three digits
		sign, tens, ones := rest[1], rest[2]-'0', rest[3]-'0'
		if tens > 9 || ones > 9 || sign != '-' && sign != '+' {
			return 0, 0
		}
		exponent := int(10*tens + ones)
		if rest = rest[4:]; len(rest) > 0 && rest[0]-'0' <= 9 {
			exponent, rest = 10*exponent+int(rest[0]-'0'), rest[1:]
		}
		if sign == '-' {
			exponent = -exponent
		}
		power += exponent
	}
	// Where the digits and the power of ten are both exact in float64, one operation rounds correctly.
	switch {
	case digits == 0:
	case digits < 1<<53 && power <= 0 && power > -len(exactPowers):
		v = float64(int64(digits)) / exactPowers[-power]
	default:
		if v = scale(digits, power); v == 0 {
			return 0, 0
		}
	}
	if len(unsigned) < len(s) {
		v = -v
	}
	return v, len(s) - len(rest)
}

var (
	wholePowers = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}
	exactPowers = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
		1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22}
)

// leadingZeros counts the zeros before a number's first other digit.
func leadingZeros(s string) int {
	zeros := s[:len(s)-len(strings.TrimLeft(s, "0."))]
	whole, fraction, _ := strings.Cut(zeros, ".")
	fraction, _, _ = strings.Cut(fraction, ".")
	return len(whole) + len(fraction)
}

// digitRun converts the digits that s begins with, eight at most, at once: it joins neighbours into pairs, fours and the whole.
func digitRun(s string) (value uint64, count int) {
	const each = 0x0101010101010101
	var word uint64
	if len(s) >= 8 {
		word = uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 | uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
	} else {
		for i := range len(s) {
			word |= uint64(s[i]) << (8 * i)
		}
	}
	word ^= '0' * each
	count = bits.TrailingZeros64((word|(word+6*each))&(0xf0*each)) >> 3
	word <<= uint(64 - 8*count)
	word = (10*word + word>>8) & 0x00ff00ff00ff00ff
	word = (100*word + word>>16) & 0x0000ffff0000ffff
	return (10000*word + word>>32) & 0xffffffff, count
}

const maxPower = 150

// powerOfTen is leading·2^exponent, with leading rounded down to 64 bits.
type powerOfTen struct {
	leading  uint64
	exponent int
}

var powersOfTen = sync.OnceValue(func() *[2*maxPower + 1]powerOfTen {
	var table [2*maxPower + 1]powerOfTen
	power, ten, work := big.NewInt(1), big.NewInt(10), new(big.Int)
	for n := range maxPower + 1 {
		length := power.BitLen()
		table[maxPower-n] = powerOfTen{work.Quo(work.Lsh(big.NewInt(1), uint(length+63)), power).Uint64(), -length - 63}
		table[maxPower+n] = powerOfTen{work.Rsh(work.Lsh(power, 64), uint(length)).Uint64(), length - 64}
		power.Mul(power, ten)
	}
	return &table
})

// scale returns digits·10^power, or 0 if it cannot, by the method of Eisel and Lemire with one 64-bit product. Rounding the
// power down loses less than 1 in the product's upper word, which decides the result unless that is next to a tie.
func scale(digits uint64, power int) float64 {
	if power < -maxPower || power > maxPower {
		return 0
	}
	ten, shift := powersOfTen()[maxPower+power], bits.LeadingZeros64(digits)
	upper, _ := bits.Mul64(digits<<shift, ten.leading)
	spare := 10 + upper>>63 // the bits below the 53 that are kept
	half := uint64(1) << (spare - 1)
	if rest := upper & (2*half - 1); rest == half || rest == half-1 {
		return 0
	}
	// The leading bit of the mantissa, and a carry out of it, add themselves to the exponent.
	mantissa, exponent := (upper>>(spare-1)+1)>>1, ten.exponent-shift+64+int(spare)+52
	return math.Float64frombits(uint64(exponent+1022)<<52 + mantissa)
}
