package penalty

import "github.com/retrodict/retrodict"

// Uses serves [retrodict.Uses].
func (Lp) Uses() retrodict.Features {
	return retrodict.Features{Ratios: true, FirstGuess: true, Background: true}
}

// Uses serves [retrodict.Uses].
func (Tikhonov) Uses() retrodict.Features { return Lp{}.Uses() }

// Uses serves [retrodict.Uses].
func (Lasso) Uses() retrodict.Features { return Lp{}.Uses() }

// Uses serves [retrodict.Uses].
func (NNLS) Uses() retrodict.Features { return retrodict.Features{Ratios: true, Background: true} }

// Uses serves [retrodict.Uses].
func (OLS) Uses() retrodict.Features { return retrodict.Features{FirstGuess: true, Background: true} }
