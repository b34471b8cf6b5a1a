package profile

import (
	"math"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/kernel/dense"
)

// scratch is the memory that moves work in.
type scratch struct {
	amounts   []float64
	states    []state
	groupOf   []int
	redrawing redrawing
	company   [mostCompany]*family
	groups    groups
}

const mostStretches = 8

func newScratch(n int, families []*family) scratch {
	members := 0
	for _, f := range families {
		members = max(members, len(f.members))
	}
	k := max(mostStretches, mostSmoothed, min(len(families[0].steps), mostRedrawn), members)
	return scratch{
		apart[float64](members), apart[state](len(families[0].steps)), apart[int](members), redrawing{}, [mostCompany]*family{},
		groups{
			columns: apart[int](n)[:0], ends: apart[int](k)[:0], curvature: apart[float64](k * k), factor: apart[float64](k * k),
			perDiagonal: apart[float64](k), prior: apart[priorTerm](k), slope: apart[float64](k), mean: apart[float64](k), change: apart[float64](k), back: apart[float64](k),
		},
	}
}

// groups proposes to multiply each of a few groups of unknowns by its own factor 1 + change. The likelihood is exactly
// Gaussian in the changes, so the proposal follows it along any ridge; a weak prior stands in where it says nothing.
type groups struct {
	columns, ends                  []int
	curvature, factor, perDiagonal []float64
	slope, mean, change, back      []float64
	prior                          []priorTerm // used by moves that follow the prior too
}

// priorTerm is the log prior's slope and curvature in one group's change, and its curvature with the group before.
type priorTerm struct{ slope, curvature, withLast float64 }

func (g *groups) reset() { g.columns, g.ends = g.columns[:0], g.ends[:0] }

// add puts the on steps of some members of a family into the open group.
func (c *Chain) add(f *family, members []retrodict.Series, from, to int) {
	g := &c.scratch.groups
	for t := from; t < to; t++ {
		for k := 0; f.steps[t].on() && k < len(members); k++ {
			g.columns = append(g.columns, members[k].Index(t))
		}
	}
}

func (g *groups) closeGroup() { g.ends = append(g.ends, len(g.columns)) }

// project sets the slope and the lower triangle of the curvature of the log likelihood, in the groups' changes.
func (c *Chain) project(curvature, slope []float64) {
	g, spread, k := &c.scratch.groups, c.edit.spread, len(slope)
	for b, start := 0, 0; b < k; b, start = b+1, g.ends[b] {
		group, first, last := g.columns[start:g.ends[b]], len(c.X), 0
		slope[b] = 0
		for _, j := range group {
			first, last, spread[j] = min(first, j), max(last, j), c.X[j]
			slope[b] += c.Trust * c.X[j] * c.slope[j]
		}
		vectors := suitsVectors(len(group), last-first)
		for a, at := b, start; a < k; a++ {
			total := 0.0
			for ; at < g.ends[a]; at++ {
				row, sum := c.likelihood.curvature.Row(g.columns[at]), 0.0
				if vectors {
					sum = dense.Dot(row[first:last+1], spread[first:])
				} else {
					for _, j := range group {
						sum += row[j] * spread[j]
					}
				}
				total += c.X[g.columns[at]] * sum
			}
			curvature[a*k+b] = c.Trust * total
		}
		for _, j := range group {
			spread[j] = 0
		}
	}
}

// propose returns the logarithms of the factors, and the log odds of the way back. It fails on a factor under 0.
// The caller has to apply exactly those factors, since decide takes their gain in the likelihood from here.
// If given, setPrior sets the prior's terms as they would be after the shifts, or as they are for nil.
func (c *Chain) propose(reach float64, setPrior func(shifts []float64)) (shifts []float64, logOdds float64, ok bool) {
	g := &c.scratch.groups
	k := len(g.ends)
	curvature, slope, change, back := g.curvature[:k*k], g.slope[:k], g.change[:k], g.back[:k]
	c.project(curvature, slope)
	if clear(g.prior[:k]); setPrior != nil {
		setPrior(nil)
	}
	height := g.fit(k, reach)
	for a := range k {
		z := c.rng.NormFloat64()
		change[a], logOdds = g.mean[a]+z, logOdds+z*z/2
	}
	for a := k - 1; a >= 0; a-- {
		for b := a + 1; b < k; b++ {
			change[a] -= g.factor[b*k+a] * change[b]
		}
		if change[a] /= g.factor[a*k+a]; !(change[a] > -1) {
			return nil, 0, false
		}
	}
	// The same Gaussian, as seen from the proposed point.
	c.edit.gain, c.edit.known = 0, true
	for a := range k {
		before := slope[a]
		for b := range k {
			slope[a] -= curvature[max(a, b)*k+min(a, b)] * change[b]
		}
		c.edit.gain += change[a] * (before + slope[a]) / 2
	}
	for a := range k {
		slope[a] *= 1 + change[a]
		back[a] = 1/(1+change[a]) - 1
		for b := 0; b <= a; b++ {
			curvature[a*k+b] *= (1 + change[a]) * (1 + change[b])
		}
	}
	for a := range k {
		change[a] = math.Log(1 + change[a])
	}
	if setPrior != nil {
		setPrior(change)
	}
	logOdds += g.fit(k, reach) - height
	for a := range k {
		z := g.standardised(back, a)
		logOdds -= z*z/2 + 2*change[a]
	}
	return change, logOdds, true
}

// fit factors the curvature, with the prior's and I/reach², as LLᵀ. It sets mean = L⁻¹·slope and returns the log determinant of L.
// These matrices are mostly smaller than one block of package dense.
func (g *groups) fit(k int, reach float64) (logDeterminant float64) {
	determinant, ridge := 1.0, 1/(reach*reach)
	for a := range k {
		row := g.factor[a*k:][:a+1]
		copy(row, g.curvature[a*k:])
		diagonal, mean := row[a]+ridge+g.prior[a].curvature, g.slope[a]+g.prior[a].slope
		if a > 0 {
			row[a-1] += g.prior[a].withLast
		}
		for b := range a {
			v := (row[b] - dot(g.factor[b*k:][:b], row)) * g.perDiagonal[b]
			row[b], diagonal, mean = v, diagonal-v*v, mean-v*g.mean[b]
		}
		row[a] = math.Sqrt(diagonal)
		g.perDiagonal[a] = 1 / row[a]
		g.mean[a] = mean * g.perDiagonal[a]
		if determinant *= row[a] * reach; determinant > 1e200 {
			logDeterminant, determinant = logDeterminant+math.Log(determinant), 1
		}
	}
	return logDeterminant + math.Log(determinant)
}

// standardised returns entry a of the standard normal vector that gives x under the last fit.
func (g *groups) standardised(x []float64, a int) float64 {
	z := -g.mean[a]
	for b := a; b < len(x); b++ {
		z += g.factor[b*len(x)+a] * x[b]
	}
	return z
}

// rescaleStretches rescales a few neighbouring stretches around step t together.
func (c *Chain) rescaleStretches(f *family, t int) {
	count, length := min(mostStretches, c.stretch(mostStretches)+int(c.rng.Uint64()&1)), c.stretch(min(len(f.steps), 32))
	if count*length > 48 {
		count = 48 / length
	}
	first := t - c.rng.IntN(count*length)
	bounds := func(k int) int { return min(max(first+k*length, 0), len(f.steps)) }
	g := &c.scratch.groups
	g.reset()
	var stretches [mostStretches]int
	for k := range count {
		before := len(g.columns)
		if c.add(f, f.members, bounds(k), bounds(k+1)); len(g.columns) > before {
			stretches[len(g.ends)] = k
			g.closeGroup()
		}
	}
	// The cuts may fall inside a drift or at jumps, so both sizes of step are tried.
	reach := f.driftSize / 2
	if c.rng.Uint64()&3 == 0 {
		reach = f.spread / 3
	}
	shifts, logOdds, ok := c.propose(reach, nil)
	if !ok {
		return
	}
	for a, shift := range shifts {
		from, to := bounds(stretches[a]), bounds(stretches[a]+1)
		c.open(f, from, to)
		scale(f.steps[from:to], math.Exp(shift), shift)
	}
	c.decide(logOdds)
}
