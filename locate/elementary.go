package locate

import "math"

// The samplers spend half of their time in logarithms and powers. These give up four digits, and every special case,
// to be about three times as fast as the standard ones.

const tableBits = 8

var logTable, expTable = func() (logs [1 << tableBits]struct{ inverse, log float64 }, powers [1 << tableBits]float64) {
	for k := range logs {
		middle := 1 + (float64(k)+0.5)/(1<<tableBits)
		logs[k].inverse, logs[k].log, powers[k] = 1/middle, math.Log(middle), math.Exp2(float64(k)/(1<<tableBits))
	}
	return logs, powers
}()

// quickLog is within 1e-11 of the logarithm of a positive normal number.
func quickLog(x float64) float64 {
	bits := math.Float64bits(x)
	entry := &logTable[uint8(bits>>(52-tableBits))]
	r := math.Float64frombits(bits&(1<<52-1)|1023<<52)*entry.inverse - 1
	return float64(int(bits>>52)-1023)*math.Ln2 + entry.log + r*(1+r*(r*(1./3)-0.5))
}

// quickExp is within a relative 1e-11 of the exponential of a number that is cut to ±300.
func quickExp(x float64) float64 {
	const step = math.Ln2 / (1 << tableBits)
	if x < -300 {
		x = -300
	} else if x > 300 {
		x = 300
	}
	k := int(x * (1 / step))
	r := x - float64(k)*step
	return math.Float64frombits(uint64(k>>tableBits+1023)<<52) * expTable[uint8(k)] * (1 + r*(1+r*(0.5+r*(1./6))))
}
