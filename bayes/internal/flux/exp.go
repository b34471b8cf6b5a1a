package flux

import "math"

// quickExp is e^x to a relative 2e-7, for x within ±700, where it is cut. Every draw of every cell takes one, and math.Exp is four times as slow.
func quickExp(x float64) float64 {
	const rounder = 0x1.8p52 // adding it leaves a whole number in the lowest bits
	if x < -700 {
		x = -700
	} else if x > 700 {
		x = 700
	}
	whole := x*math.Log2E + rounder
	r := x - (whole-rounder)*math.Ln2
	r2 := r * r
	return (1 + r + r2*(1.0/2+r*(1.0/6)+r2*(1.0/24+r*(1.0/120)+r2*(1.0/720)))) * math.Float64frombits((math.Float64bits(whole)+1023)<<52)
}
