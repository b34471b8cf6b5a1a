package penalty

import "math"

// epsilon is the spacing of float64 numbers at 1.
const epsilon = 0x1p-52

// A term is the penalty h in the objective ½‖y − Mx‖² + Σ h(x[j] − centre[j]). Its slope at a distance d is
// strength·(d/unit)^(power−1). With a unit taken from the data, no number here depends on the user's units.
type term struct {
	power, unit, strength float64
	centre                []float64
	// factors multiply the strength of each unknown. They are nil except inside a non-convex solve.
	factors []float64
}

// alpha converts the strength to the W of ‖y − Mx‖² + W·Σ|x|ᵖ.
func (t term) alpha() float64 {
	return 2 / t.power * math.Exp(math.Log(t.strength)-(t.power-1)*math.Log(t.unit))
}

// withAlpha is the inverse of alpha.
func (t term) withAlpha(alpha float64) term {
	return t.withStrength(t.power / 2 * math.Exp(math.Log(alpha)+(t.power-1)*math.Log(t.unit)))
}

func (t term) withStrength(strength float64) term {
	t.strength = strength
	return t
}

// kinked says whether the term holds unknowns exactly at the centre.
func (t *term) kinked() bool { return t.power <= 1 && t.strength > 0 }

// kink returns the weight of |x[j] − centre[j]| in a term of power 1, and 0 for other powers.
func (t *term) kink(j int) float64 {
	switch {
	case t.power != 1:
		return 0
	case t.factors != nil:
		return t.strength * t.factors[j]
	}
	return t.strength
}

// ridge returns the curvature of a term of power 2, and 0 for other powers.
func (t *term) ridge() float64 {
	if t.power != 2 {
		return 0
	}
	return t.strength / t.unit
}

// size returns Σ |(x[j] − centre[j])/unit|ᵖ.
func (t *term) size(x []float64) (sum float64) {
	for j, v := range x {
		if d := v - t.centre[j]; d != 0 {
			sum += math.Pow(math.Abs(d/t.unit), t.power)
		}
	}
	return sum
}

// cost returns h(d).
func (t *term) cost(d float64) float64 {
	return t.strength * t.unit / t.power * math.Pow(math.Abs(d/t.unit), t.power)
}

// slope returns the derivative from the right of a convex term, for unknown j at x.
func (t *term) slope(j int, x float64) float64 {
	d := x - t.centre[j]
	switch {
	case t.power == 2:
		return t.ridge() * d
	case t.power != 1:
		return math.Copysign(t.strength*math.Pow(math.Abs(d/t.unit), t.power-1), d)
	case d < 0:
		return -t.kink(j)
	}
	return t.kink(j)
}

// curvature returns the second derivative for unknown j at x, taking that of a non-convex term as 0.
func (t *term) curvature(j int, x float64) float64 {
	if t.power <= 1 || t.power == 2 {
		return t.ridge()
	}
	return t.strength / t.unit * (t.power - 1) * math.Pow(math.Abs((x-t.centre[j])/t.unit), t.power-2)
}

// shrink returns the x at which damping·x + slope(j, x) passes pull.
func (t *term) shrink(j int, pull, damping float64) float64 {
	centre := t.centre[j]
	pull -= damping * centre
	force := math.Abs(pull)
	if t.power == 1 || t.power == 2 || force == 0 {
		return centre + math.Copysign(max(0, force-t.kink(j))/(damping+t.ridge()), pull)
	}
	// In u = log(d/unit) the equation is convex and rising, so Newton's method falls to its root from above.
	level, q := math.Log(force), t.power-1
	linear, bent := math.Log(damping*t.unit)-level, math.Log(t.strength)-level
	u := min(-linear, -bent/q)
	for range 50 {
		a, b := math.Exp(linear+u), math.Exp(bent+q*u)
		step := (a + b - 1) / (a + q*b)
		if u -= step; !(step > 1e-9) {
			break
		}
	}
	return centre + math.Copysign(t.unit*math.Exp(u), pull)
}
