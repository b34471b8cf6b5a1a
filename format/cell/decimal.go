package cell

import (
	"math"
	"math/big"
	"math/bits"
	"sync"
)

// Leading reads the number that s begins with, rounded to the nearest float64, and returns its length. Finding where
// a number ends while reading it is what makes large tables fast. The length is 0 for what needs [Plain]: anything but
// digits with a point and an exponent, over 19 digits, an extreme exponent, or a value too close to a tie.
func Leading(s string) (v float64, length int) {
	at, sign := 0, uint64(0)
	if len(s) > 0 && s[0] == '-' {
		at, sign = 1, 1<<63
	}
	first, digits, power := at, uint64(0), 0
	for ; at < len(s) && s[at]-'0' <= 9; at++ {
		digits = 10*digits + uint64(s[at]-'0')
	}
	count := at - first
	if count == 0 || count > 19 {
		return 0, 0
	}
	if at < len(s) && s[at] == '.' {
		at++
		point := at
		if digits == 0 {
			for count = 0; at < len(s) && s[at] == '0'; {
				at++
			}
		}
		significant := at
		for at+8 <= len(s) {
			eight, ok := eightDigits(s[at : at+8])
			if !ok {
				break
			}
			digits, at = 1e8*digits+eight, at+8
		}
		for ; at < len(s) && s[at]-'0' <= 9; at++ {
			digits = 10*digits + uint64(s[at]-'0')
		}
		if power = point - at; count+at-significant > 19 {
			return 0, 0
		}
	}
	if at+2 < len(s) && s[at]|0x21 == 'e' && (s[at+1] == '-' || s[at+1] == '+') && s[at+2]-'0' <= 9 { // e, E, d or D
		negative, exponent := s[at+1] == '-', 0
		for at += 2; at < len(s) && s[at]-'0' <= 9 && exponent < 1000; at++ {
			exponent = 10*exponent + int(s[at]-'0')
		}
		if negative {
			exponent = -exponent
		}
		power += exponent
	}
	if digits == 0 {
		return math.Float64frombits(sign), at
	}
	magnitude, ok := scale(digits, power)
	if !ok {
		return 0, 0
	}
	return math.Float64frombits(sign | magnitude), at
}

// eightDigits converts eight bytes at once, by joining neighbours into pairs, fours and the whole.
func eightDigits(s string) (uint64, bool) {
	const each = 0x0101010101010101
	word := uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 | uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
	word ^= '0' * each
	if (word|(word+6*each))&(0xf0*each) != 0 {
		return 0, false
	}
	word = (10*word + word>>8) & 0x00ff00ff00ff00ff
	word = (100*word + word>>16) & 0x0000ffff0000ffff
	return (10000*word + word>>32) & 0xffffffff, true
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

// scale returns the bits of digits·10^power, by the method of Eisel and Lemire with one 64-bit product. Rounding the
// power down loses less than 1 in the product's upper word, which decides the result unless that is next to a tie.
func scale(digits uint64, power int) (uint64, bool) {
	if power < -maxPower || power > maxPower {
		return 0, false
	}
	ten, shift := powersOfTen()[maxPower+power], bits.LeadingZeros64(digits)
	upper, _ := bits.Mul64(digits<<shift, ten.leading)
	spare := 10 + upper>>63 // the bits below the 53 that are kept
	half := uint64(1) << (spare - 1)
	if rest := upper & (2*half - 1); rest == half || rest == half-1 {
		return 0, false
	}
	// The leading bit of the mantissa, and a carry out of it, add themselves to the exponent.
	mantissa, exponent := (upper>>(spare-1)+1)>>1, ten.exponent-shift+64+int(spare)+52
	return uint64(exponent+1022)<<52 + mantissa, true
}
