package vec

import "math"

// The generator of kernels expands Log and Exp from this file, and knows an instruction for each of the other functions.

// Abs returns |x|.
func Abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// Sqrt returns √x.
func Sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// bitsAsNumber reads the bits of x as a whole number, and numberAsBits undoes that.
func bitsAsNumber(x float32) float32 { return float32(int32(math.Float32bits(x))) }
func numberAsBits(x float32) float32 { return math.Float32frombits(uint32(int32(x))) }

func round(x float32) float32 { return x + 0x1.8p23 - 0x1.8p23 }

// Log returns the natural logarithm of x, from 1e-37 to 1e37, to single precision. From 0 to 1e-37 it is about −90.
func Log(x float32) float32 {
	twos := round(bitsAsNumber(x)*0x1p-23 - 127)
	rest := x * numberAsBits((127-twos)*0x1p23)
	s := (rest - 1) / (rest + 1)
	ss := s * s
	return twos*0.6931472 + s*(2+ss*0.6666664+ss*ss*(0.39996+ss*0.2955))
}

// Exp returns the exponential of x, from −87 to 87, to single precision.
func Exp(x float32) float32 {
	twos := round(x * 1.442695)
	r := x - twos*0.6931472
	rr := r * r
	return numberAsBits((127+twos)*0x1p23) * (1 + r + rr*(0.49999+r*0.166665+rr*(0.041917+r*0.008369)))
}
