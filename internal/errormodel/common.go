package errormodel

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/ablation"
	"github.com/retrodict/retrodict/internal/cell"
)

// hiddenShare is the part of a transport error that is the same for all readings, and that none can therefore reveal.
const hiddenShare = 0.3

// factorOf turns an error that is a share of the signal into the deviation of a factor's logarithm. However wrong a
// model's pattern is, its amounts are right to a small factor.
func factorOf(share float64) float64 { return share / math.Hypot(1, share) }

// logSpread returns the posterior deviation of the logarithm of a sum of variances, each of which one parameter scales.
func (k *kind) logSpread(parts parameters, total float64) (spread float64) {
	for c := range parts {
		spread += parts[c] * floats.Dot(k.uncertainty[c][:], parts[:])
	}
	return math.Sqrt(spread) / cmp.Or(total, 1)
}

// Uncertainty returns the posterior deviation of the logarithm of the errors' variance, at the large readings, which decide the totals.
func (m *Model) Uncertainty() float64 {
	if m.omitted == ablation.Integration {
		return 0
	}
	return m.meanOverKinds(func(k *kind) float64 {
		s, parts, told := k.sizes(), parameters{}, 0.0
		for i := range k.readings {
			r := &k.readings[i]
			variance := s.variance(r) + r.censoring + r.outlying
			weight := leastVariance + r.signal*r.signal
			for c, v := range r.shape {
				if parts[ownCount+c] += weight * s.shared[c] * v * v / variance; c < ownCount {
					parts[c] += weight * s.own[c] * v * v / variance
				}
			}
			told += weight
		}
		return k.logSpread(parts, told)
	})
}

// Shift returns the deviation, in steps, of an error in timing that all readings share. It is that of the one they show.
func (m *Model) Shift() float64 {
	if m.omitted == ablation.CommonShift {
		return 0
	}
	return m.meanOverKinds(func(k *kind) float64 { return k.timeScale * factorOf(math.Exp(k.parameters[ownCount+delay]/2)) })
}

// Group returns a number that the species share whose sizes rest on the same readings.
func (m *Model) Group(species int) int { return m.nuisance.speciesGroup[species] }

// LogFactors returns count evenly spaced quantiles of the logarithm of the common factor on a group's species.
//
// Each kind votes for the size that it alone would give. The votes have heavy tails, so that most kinds outvote one,
// and two that disagree leave both sizes open. The hidden part of the transport error is common to all of them.
func (m *Model) LogFactors(group, count int) []float64 {
	var votes []distuv.StudentsT
	var transport, weights, reach float64
	alone := !slices.Contains(m.nuisance.group[group+1:], group)
	for number := range m.kinds {
		k := &m.kinds[number]
		if m.nuisance.group[number] != group || k.sum.free == 0 {
			continue
		}
		s, weight := k.sizes(), 1/k.sum.relativeVariance()
		transport, weights = transport+weight*s.transport(), weights+weight
		// A variance whose logarithm has the deviation d is one measured with 2/d² degrees of freedom.
		const normalEnough = 100
		vote := distuv.StudentsT{Mu: math.Log(k.gain), Sigma: math.Sqrt(math.Log1p(k.sum.factorVariance())), Nu: normalEnough}
		if !alone {
			variance := k.sum.held/(k.sum.modelled*k.sum.modelled) + k.sum.factorVariance()
			vote.Sigma, vote.Nu = math.Hypot(math.Sqrt(variance), k.typicalBias()), freedom/2
		} else if m.omitted != ablation.Integration {
			vote.Nu = min(max(2/math.Pow(k.logSpread(k.sum.parts, k.sum.free), 2), freedom), normalEnough)
		}
		votes, reach = append(votes, vote), max(reach, math.Abs(vote.Mu)+min(8*vote.Sigma, 3))
	}
	if votes == nil || m.omitted == ablation.CommonFactor {
		return make([]float64, count)
	}
	return quantilesOfProduct(votes, math.Hypot(hiddenShare*factorOf(transport/weights), m.nuisance.sizeSpread), reach, count)
}

func (k *kind) isDeposit() bool {
	return k.Medium == dataset.Deposit || k.Medium == "" && strings.HasSuffix(cell.UnitKey(k.Unit), "/m2")
}

// typicalBias is that of a kind against the others. Deposition velocities and scavenging are known only to a factor of 2.
func (k *kind) typicalBias() float64 {
	if k.isDeposit() {
		return math.Ln2
	}
	return typicalError / 2
}

// quantilesOfProduct multiplies densities that lie within ±reach, and adds a normal variable of the given deviation.
func quantilesOfProduct(densities []distuv.StudentsT, deviation, reach float64, count int) []float64 {
	const points = 200
	width := 2 * (reach + 4*deviation) / points
	product, sum := make([]float64, points), make([]float64, points)
	for at := range product {
		for _, d := range densities {
			product[at] += d.LogProb((float64(at) + 0.5 - points/2) * width)
		}
	}
	most, normal := floats.Max(product), make([]float64, 2*points)
	for gap := range normal {
		z := float64(gap-points) * width / (deviation + leastVariance)
		normal[gap] = math.Exp(-z * z / 2)
	}
	for at, logDensity := range product {
		floats.AddScaled(sum, math.Exp(logDensity-most), normal[points-at:][:points])
	}
	floats.Scale(float64(count)/floats.Sum(sum), sum)
	quantiles, at, below := make([]float64, count), 0, 0.0
	for i := range quantiles {
		for ; at < points-1 && below+sum[at] < float64(i)+0.5; at++ {
			below += sum[at]
		}
		quantiles[i] = (float64(at) + (float64(i)+0.5-below)/sum[at] - points/2) * width
	}
	return quantiles
}
