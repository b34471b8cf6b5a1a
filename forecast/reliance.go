package forecast

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/release"
)

// Reliance names the station that the total rests on most.
type Reliance struct {
	Station string
	// Share is its part of all the signal that the release gives to the readings, with each kind counted alike.
	Share float64
}

func findReliance(a *release.Analysis) *Reliance {
	c, r := a.Case, a.Result
	if len(c.Details.Station) == 0 {
		return nil
	}
	kinds, kindOf := c.Details.Kinds(len(c.Y))
	signal, sums := slices.Clone(r.Fitted), make([]float64, len(kinds))
	if r.Background != nil {
		floats.Sub(signal, r.Background)
	}
	for _, i := range r.Faulty {
		signal[i] = 0
	}
	for i := range signal {
		// A reading under its limit bounds a release, and does not carry one.
		if signal[i] = max(0, signal[i]); c.Details.Side(i) > 0 {
			signal[i] = 0
		}
		sums[kindOf[i]] += signal[i]
	}
	var best Reliance
	shares, whole := map[string]float64{}, 0.0
	for i, name := range c.Details.Station {
		if signal[i] > 0 {
			shares[name], whole = shares[name]+signal[i]/sums[kindOf[i]], whole+signal[i]/sums[kindOf[i]]
		}
		if name != "" && shares[name] > best.Share {
			best = Reliance{name, shares[name]}
		}
	}
	if best.Share == 0 {
		return nil
	}
	best.Share /= whole
	return &best
}
