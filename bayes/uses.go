package bayes

import "github.com/retrodict/retrodict"

// Uses serves [retrodict.Uses].
func (Auto) Uses() retrodict.Features {
	return retrodict.Features{Ratios: true, FirstGuess: true, Background: true, Ensemble: true, Intervals: true}
}

// Uses serves [retrodict.Uses].
func (LSAPCi) Uses() retrodict.Features {
	return retrodict.Features{Ratios: true, FirstGuess: true, Intervals: true}
}

// Uses serves [retrodict.Uses].
func (Gibbs) Uses() retrodict.Features { return LSAPCi{}.Uses() }

// Uses serves [retrodict.Uses].
func (LSAPC) Uses() retrodict.Features { return retrodict.Features{FirstGuess: true, Intervals: true} }

// Uses serves [retrodict.Uses].
func (ARD) Uses() retrodict.Features { return LSAPC{}.Uses() }

// Uses serves [retrodict.Uses].
func (Ridge) Uses() retrodict.Features { return LSAPC{}.Uses() }
