package bayes

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/truncnorm"
)

// Linked is a method whose prior links unknowns: [Ridge], [ARD], [LSAPC] or [LSAPCi].
type Linked interface {
	retrodict.Method
	options() Options
	prior(*retrodict.Problem) (*linkedPrior, error)
}

func (o Options) options() Options { return o }

// tying says whether all unknowns share one precision.
type tying bool

const tied, free tying = true, false

// linkedPrior gives each unknown c the residual r = x[c] + Σ l·x[parent] over its links, and r ~ N(0, 1/υ[c]).
// Each l ~ N(linkCentre, 1/ψ), cut to its range. With a first guess, x is the departure from it.
type linkedPrior struct {
	Hyper
	n          int
	links      []Link // in the order of their children
	firstLink  []int  // the links of c are [firstLink[c], firstLink[c+1])
	linkCentre float64
	tying      tying
}

func newLinkedPrior(p *retrodict.Problem, hyper Hyper, linkDefault float64, links []Link, tying tying) (*linkedPrior, error) {
	hyper, err := hyper.filled(linkDefault)
	if err != nil {
		return nil, err
	}
	_, n := p.Dims()
	slices.SortStableFunc(links, func(a, b Link) int { return cmp.Or(a.Child-b.Child, a.Parent-b.Parent) })
	prior := &linkedPrior{Hyper: hyper, n: n, links: links, firstLink: make([]int, n+1), tying: tying}
	for k, l := range links {
		switch {
		case min(l.Child, l.Parent) < 0 || max(l.Child, l.Parent) >= n || l.Child == l.Parent:
			return nil, fmt.Errorf("link %+v must join two different unknowns, numbered from 0 to %d", l, n-1)
		case !(l.Low <= l.High) || math.IsInf(l.Low, 1) || math.IsInf(l.High, -1):
			return nil, fmt.Errorf("link %+v has an empty range", l)
		case k > 0 && links[k-1].Child == l.Child && links[k-1].Parent == l.Parent:
			return nil, fmt.Errorf("unknown %d is linked to unknown %d twice", l.Child, l.Parent)
		}
		prior.firstLink[l.Child+1]++
	}
	for c := range n {
		prior.firstLink[c+1] += prior.firstLink[c]
	}
	if len(prior.parentsFirst()) < n {
		return nil, fmt.Errorf("the links form a cycle, so L is not triangular in any order")
	}
	return prior, nil
}

// parentsFirst orders the unknowns so that each follows its parents. It leaves out those on or above a cycle.
func (p *linkedPrior) parentsFirst() []int {
	children, order := make([]int, p.n), make([]int, 0, p.n)
	for _, l := range p.links {
		children[l.Parent]++
	}
	for c, count := range children {
		if count == 0 {
			order = append(order, c)
		}
	}
	for next := 0; next < len(order); next++ {
		c := order[next]
		for _, l := range p.links[p.firstLink[c]:p.firstLink[c+1]] {
			if children[l.Parent]--; children[l.Parent] == 0 {
				order = append(order, l.Parent)
			}
		}
	}
	slices.Reverse(order)
	return order
}

// factor is f, by which an unknown's precision exceeds that of its group.
func (p *linkedPrior) factor(c int) float64 {
	if p.tying == tied && p.firstLink[c] < p.firstLink[c+1] {
		return p.Tie
	}
	return 1
}

// hyperState holds what is learned besides x: expectations in the variational loop, one draw in the sampler.
// The fields are views of one vector, in which all that must be positive comes first.
type hyperState struct {
	all           []float64
	noise         *float64  // ω
	precision     []float64 // υ
	linkPrecision []float64 // ψ
	linkVariance  []float64
	link          []float64 // l
}

func (p *linkedPrior) newState(noisePrecision float64) hyperState {
	n, links := p.n, len(p.links)
	all := make([]float64, 1+n+3*links)
	s := hyperState{all, &all[0], all[1:][:n], all[1+n:][:links], all[1+n+links:][:links], all[1+n+2*links:]}
	*s.noise = noisePrecision
	for c := range n {
		s.precision[c] = p.Upsilon
	}
	for k := range links {
		s.linkPrecision[k] = 1
	}
	return s
}

// eachPrecision calls add with the terms of ⟨LᵀΥL⟩, the prior precision of x. A term off the diagonal comes once.
func (p *linkedPrior) eachPrecision(s hyperState, add func(i, j int, v float64)) {
	for c, upsilon := range s.precision {
		add(c, c, upsilon)
		for k := p.firstLink[c]; k < p.firstLink[c+1]; k++ {
			parent, l := p.links[k].Parent, s.link[k]
			add(c, parent, upsilon*l)
			add(parent, parent, upsilon*(l*l+s.linkVariance[k]))
			for j := p.firstLink[c]; j < k; j++ {
				add(parent, p.links[j].Parent, upsilon*l*s.link[j])
			}
		}
	}
}

// assemble sets dst = ω·G + ⟨LᵀΥL⟩.
func (p *linkedPrior) assemble(dst, gram *dense.Symmetric, s hyperState) {
	dst.Scale(*s.noise, gram)
	p.eachPrecision(s, dst.Add)
}

// pull sets dst = ⟨LᵀΥL⟩·guess, the prior's part of the right-hand side that goes with assemble.
func (p *linkedPrior) pull(dst, guess []float64, s hyperState) {
	clear(dst)
	if guess == nil {
		return
	}
	p.eachPrecision(s, func(i, j int, v float64) {
		if dst[i] += v * guess[j]; i != j {
			dst[j] += v * guess[i]
		}
	})
}

// beliefs are what the updates need to know of x, and how they settle on a value: by its mean, or by a draw.
type beliefs interface {
	// product returns ⟨xᵢ·xⱼ⟩, for x less the first guess.
	product(i, j int) float64
	gamma(shape, rate float64) float64
	normal(truncnorm.Dist) (value, variance float64)
}

// update renews the precisions υ, then the links l, then their precisions ψ.
func (p *linkedPrior) update(s hyperState, b beliefs) {
	sum := 0.0
	for c := range p.n {
		square := max(0, p.residualSquare(s, b, c))
		if p.tying == tied {
			sum += p.factor(c) * square
		} else {
			s.precision[c] = b.gamma(p.Alpha0+0.5, p.Beta0+square/2)
		}
	}
	if p.tying == tied {
		shared := b.gamma(p.Alpha0+float64(p.n)/2, p.Beta0+sum/2)
		for c := range p.n {
			s.precision[c] = p.factor(c) * shared
		}
	}
	for k, link := range p.links {
		c, cross := link.Child, b.product(link.Child, link.Parent)
		for j := p.firstLink[c]; j < p.firstLink[c+1]; j++ {
			if j != k {
				cross += s.link[j] * b.product(p.links[j].Parent, link.Parent)
			}
		}
		variance := 1 / (s.precision[c]*b.product(link.Parent, link.Parent) + s.linkPrecision[k])
		mean := variance * (s.linkPrecision[k]*p.linkCentre - s.precision[c]*cross)
		s.link[k], s.linkVariance[k] = b.normal(truncnorm.Dist{Mu: mean, Sigma: math.Sqrt(variance), Low: link.Low, High: link.High})
		gap := s.link[k] - p.linkCentre
		s.linkPrecision[k] = b.gamma(p.Zeta0+0.5, p.Eta0+(gap*gap+s.linkVariance[k])/2)
	}
}

// updateNoise renews ω from the squared misfit of so many readings.
func (p *linkedPrior) updateNoise(s hyperState, b beliefs, readings int, misfit float64) {
	*s.noise = b.gamma(p.Theta0+float64(readings)/2, p.Rho0+misfit/2)
}

func (p *linkedPrior) residualSquare(s hyperState, b beliefs, c int) float64 {
	square := b.product(c, c)
	for k := p.firstLink[c]; k < p.firstLink[c+1]; k++ {
		parent, l := p.links[k].Parent, s.link[k]
		square += 2*l*b.product(c, parent) + (l*l+s.linkVariance[k])*b.product(parent, parent)
		for j := p.firstLink[c]; j < k; j++ {
			square += 2 * l * s.link[j] * b.product(parent, p.links[j].Parent)
		}
	}
	return square
}
