package bayes

import (
	"cmp"
	"fmt"
	"math"
)

// Options are common to the variational methods. The zero value needs no tuning.
type Options struct {
	// AsPublished runs the literal loop: in the user's units, and without acceleration. Its answer depends on those units.
	AsPublished bool
	// Unaccelerated keeps the units that the method derives from the data, but takes plain steps.
	Unaccelerated bool
	Hyper         Hyper
}

// Hyper holds the constants of the priors. A zero field takes its published value.
// Unless the loop runs as published, they apply in its own units: x in hundredths of the best constant release,
// and y in units of its root mean square.
type Hyper struct {
	Alpha0, Beta0 float64 // shape and rate of each precision υ of x; 1e-10
	Zeta0, Eta0   float64 // shape and rate of each precision ψ of a link; 1e-10, but 0.01 in LS-APC
	Theta0, Rho0  float64 // shape and rate of the noise precision ω; 1e-10
	Upsilon       float64 // the starting value of υ; 1
	Tie           float64 // a linked unknown's precision over a reference's, when they are tied; 10
}

// Set sets a constant by its name in lower case, such as "alpha0".
func (h *Hyper) Set(name string, value float64) error {
	field := map[string]*float64{
		"alpha0": &h.Alpha0, "beta0": &h.Beta0, "zeta0": &h.Zeta0, "eta0": &h.Eta0,
		"theta0": &h.Theta0, "rho0": &h.Rho0, "upsilon": &h.Upsilon, "tie": &h.Tie,
	}[name]
	if field == nil {
		return fmt.Errorf("unknown prior constant %q: the names are alpha0, beta0, zeta0, eta0, theta0, rho0, upsilon and tie", name)
	}
	if !(value > 0) || math.IsInf(value, 1) {
		return fmt.Errorf("prior constant %s is %v: it must be finite and above 0", name, value)
	}
	*field = value
	return nil
}

const vague = 1e-10

// filled returns the constants with defaults in place of zeros; the links' default differs between methods.
func (h Hyper) filled(linkDefault float64) (Hyper, error) {
	for _, v := range []float64{h.Alpha0, h.Beta0, h.Zeta0, h.Eta0, h.Theta0, h.Rho0, h.Upsilon, h.Tie} {
		if !(v >= 0) || math.IsInf(v, 1) {
			return h, fmt.Errorf("a prior constant is %v: it must be finite and above 0", v)
		}
	}
	return Hyper{
		cmp.Or(h.Alpha0, vague), cmp.Or(h.Beta0, vague), cmp.Or(h.Zeta0, linkDefault), cmp.Or(h.Eta0, linkDefault),
		cmp.Or(h.Theta0, vague), cmp.Or(h.Rho0, vague), cmp.Or(h.Upsilon, 1), cmp.Or(h.Tie, 10),
	}, nil
}
