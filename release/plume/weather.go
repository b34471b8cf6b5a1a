package plume

import (
	"math"
	"math/rand/v2"
)

// Weather is a smooth wind field and a mixed layer, both changing with time.
type Weather struct {
	// Speed is the mean wind speed in m/s, and Gusts the share by which it swings.
	Speed, Gusts float64
	// Heading is where the wind blows to at the source and at the start, in degrees clockwise from north.
	Heading float64
	// Meander and Front are two swings of the heading, in degrees, with periods of 14 and 61 hours.
	Meander, Front float64
	// Curl turns the wind by so many degrees for each 100 km from the source.
	Curl float64
	// Phase shifts all swings in time, in radians.
	Phase float64
	// MixingHeight is the daily mean depth of the mixed layer, in m.
	MixingHeight float64
	// Spread is how fast a puff's horizontal standard deviation grows, in m/s.
	Spread float64
}

// RandomWeather draws a moderate wind that blows roughly to the south-east.
func RandomWeather(rng *rand.Rand) Weather {
	between := func(low, high float64) float64 { return low + (high-low)*rng.Float64() }
	return Weather{
		Speed: between(4.5, 7.5), Gusts: between(0.1, 0.25),
		Heading: between(125, 155), Meander: between(6, 16), Front: between(0, 20), Curl: between(-10, 10),
		Phase: between(0, 2*math.Pi), MixingHeight: between(650, 1300), Spread: between(0.45, 0.65),
	}
}

// Perturbed returns the weather as another model might have it. At a strength of 1 the errors have standard
// deviations of 2.5° in heading, 6% in speed, and 10% in mixing height and spread; at 0 there are none.
func (w Weather) Perturbed(rng *rand.Rand, strength float64) Weather {
	shift := func(deviation float64) float64 { return strength * deviation * rng.NormFloat64() }
	w.Speed *= math.Exp(shift(0.06))
	w.Heading += shift(2.5)
	w.Meander *= math.Exp(shift(0.1))
	w.Curl += shift(1.5)
	w.Phase += shift(0.12)
	w.MixingHeight *= math.Exp(shift(0.1))
	w.Spread *= math.Exp(shift(0.1))
	return w
}

// wind returns the wind in m/s at a place, in m from the source, and a time, in s from the start.
func (w Weather) wind(east, north, time float64) (eastward, northward float64) {
	swing := func(hours float64) float64 {
		return math.Sin(2*math.Pi*time/(hours*secondsPerHour)+w.Phase) - math.Sin(w.Phase)/2
	}
	// The turn levels off far away, where it would otherwise wind the plume into a spiral.
	turn := w.Curl * 3 * math.Tanh(math.Hypot(east, north)/300e3)
	sin, cos := math.Sincos((w.Heading + w.Meander*swing(14) + w.Front*swing(61) + turn) * math.Pi / 180)
	speed := w.Speed * (1 + w.Gusts*swing(19))
	return speed * sin, speed * cos
}

// mixingHeight is deepest in the afternoon.
func (w Weather) mixingHeight(hourOfDay float64) float64 {
	return w.MixingHeight * (1 + 0.3*math.Cos(2*math.Pi*(hourOfDay-15)/24))
}
