package fft

import "math"

// Spectrum is half of a transform, in an order of the plan's own and with some padding, which
// [Plan.Forward] sets to zero. Work on it bin by bin.
type Spectrum struct{ Re, Im []float32 }

func newSpectrum(bins int) Spectrum {
	// The gap keeps the two parts of a bin out of one cache set.
	const gap = 9 * lanes
	both := make([]float32, 2*bins+gap)
	return Spectrum{both[:bins:bins], both[bins+gap:]}
}

// Bins is the length of a spectrum.
func (p *Plan) Bins() int { return p.strips * lanes * p.Width }

// NewSpectrum returns a spectrum of zeros.
func (p *Plan) NewSpectrum() Spectrum { return newSpectrum(p.Bins()) }

// Tabulate returns across(ωx) + down(ωy) for each bin, with frequencies in radians a pixel.
func (p *Plan) Tabulate(across, down func(frequency float64) float64) []float32 {
	table, rows := make([]float32, p.Bins()), make([]float32, p.strips*lanes)
	for k := range rows {
		rows[k] = float32(down(2 * math.Pi * float64(k) / float64(p.Height)))
	}
	for place, k := range p.across.frequency {
		column := float32(across(2 * math.Pi * float64(k) / float64(p.Width)))
		for k, row := range rows {
			table[(k/lanes*p.Width+place)*lanes+k%lanes] = column + row
		}
	}
	return table
}

// Shares returns the weights that turn a sum over bins into a mean over all frequencies: most bins
// stand for their mirror image too, and the padding for nothing.
func (p *Plan) Shares() []float32 {
	return p.Tabulate(func(float64) float64 { return 0 }, func(frequency float64) float64 {
		switch k := int(math.Round(frequency / (2 * math.Pi) * float64(p.Height))); {
		case k == 0 || 2*k == p.Height:
			return 1 / float64(p.Width*p.Height)
		case 2*k < p.Height:
			return 2 / float64(p.Width*p.Height)
		}
		return 0
	})
}

// From returns the bins from the given one on.
func (s Spectrum) From(bin int) Spectrum { return Spectrum{s.Re[bin:], s.Im[bin:]} }

// Mul sets s = a·b.
func (s Spectrum) Mul(a, b Spectrum) { multiply(s.Re, s.Im, a.Re, a.Im, b.Re, b.Im, 1) }

// MulConj sets s = a·conj(b).
func (s Spectrum) MulConj(a, b Spectrum) { multiply(s.Re, s.Im, a.Re, a.Im, b.Re, b.Im, -1) }

// Filter sets s = gain·a.
func (s Spectrum) Filter(gain []float32, a Spectrum) { filter(s.Re, s.Im, gain, a.Re, a.Im) }

// Power sets dst = |s|².
func (s Spectrum) Power(dst []float32) { power(dst, s.Re, s.Im) }
