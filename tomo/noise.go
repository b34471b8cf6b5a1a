package tomo

import (
	"cmp"
	"math"
	"slices"

	"github.com/retrodict/retrodict/internal/edge"
	"github.com/retrodict/retrodict/internal/kernel/vec"
)

const (
	// noiseSpread is the most that a reading's deviation may differ from the typical one, as a factor.
	noiseSpread = 3
	// noiseDof halves a reading's weight at 12 deviations. Rays that graze an edge miss their fit by several,
	// and a stricter model would drop just those that locate the edge.
	noiseDof = 150
)

// noise is an [edge.Noise] whose deviation may grow with the attenuation, as that of counted photons does.
type noise struct {
	*edge.Noise
	observed []float32
	// scale is the typical deviation over that of each reading.
	scale, scaled []float32
	// fitted is the share of the readings' degrees of freedom that the image has absorbed.
	fitted float64
	// colour is the factor by which the correlation of neighbouring columns raises the noise of their mean.
	colour float64
	// most bounds Sigma.
	most float64
}

func newNoise(data *readings) *noise {
	n := len(data.values)
	e := &noise{Noise: edge.NewNoise(n, 1), observed: data.observed, scale: make([]float32, n), scaled: make([]float32, n), colour: 1, most: math.Inf(1)}
	vec.Fill(e.scale, 1)
	copy(e.Trust, e.observed)
	e.Dof = noiseDof
	return e
}

// learn estimates the deviation from the rays that cross the object; in simulated data the others are often exact.
// With trend set, it also learns how the deviation grows from the fainter half of them to the denser.
func (e *noise) learn(values, residual []float32, trend bool) {
	type ray struct{ fit, residual float32 }
	var rays []ray
	var scaled []float32
	for i, step := 0, sampleStep(len(values)); i < len(values); i += step {
		if fit := values[i] - residual[i]; e.observed[i] > 0 && fit > airShare {
			rays, scaled = append(rays, ray{fit, residual[i]}), append(scaled, residual[i]*e.scale[i])
		}
	}
	const enough = 200
	if len(rays) < enough {
		vec.Mul(e.scaled, residual, e.observed)
		e.Sigma = max(leastNoise, math.Sqrt(vec.Dot(e.scaled, e.scaled)/max(1, vec.Sum(e.observed))))
		return
	}
	e.Sigma = min(max(leastNoise, edge.Deviation(scaled)/math.Sqrt(1-e.fitted)), e.most)
	if !trend {
		return
	}
	slices.SortFunc(rays, func(a, b ray) int { return cmp.Compare(a.fit, b.fit) })
	for i, r := range rays {
		scaled[i] = r.residual
	}
	n := len(rays)
	faint, dense := max(leastNoise, edge.Deviation(scaled[:n/2])), max(leastNoise, edge.Deviation(scaled[n/2:]))
	// Growth within the sampling error of the two deviations is not believed.
	growth := max(0, math.Log(dense/faint)-5/math.Sqrt(float64(n))) / max(airShare, float64(rays[3*n/4].fit-rays[n/4].fit))
	if growth == 0 {
		return
	}
	for i, v := range values {
		e.scale[i] = float32(min(max(math.Exp(growth*float64(rays[n/2].fit-v+residual[i])), 1.0/noiseSpread), noiseSpread))
		e.Trust[i] = e.observed[i] * e.scale[i] * e.scale[i]
	}
}

// learnColour measures the correlation that a scintillator or a resampling gives neighbouring columns. Taken for white,
// such noise would pass for fine structure. What the image misses hardly changes from a view to the next, and cancels.
func (e *noise) learnColour(data *readings, residual []float32) {
	n, views := data.Detectors, sortedViews(data.Angles)
	var singles, triples []float32
	for i, step := 0, sampleStep(len(residual)); i < len(residual)-n; i += step {
		if k := i % n; k > 0 && k < n-1 {
			a, b := views[i/n]*n+k, views[i/n+1]*n+k
			if data.values[a] > airShare && e.observed[a]*e.observed[b] > 0 {
				single := residual[a] - residual[b]
				singles, triples = append(singles, single), append(triples, single+residual[a-1]-residual[b-1]+residual[a+1]-residual[b+1])
			}
		}
	}
	if single := edge.Deviation(singles); single > leastNoise {
		e.colour = min(max(1, edge.Deviation(triples)/single/math.Sqrt(3)-3/math.Sqrt(float64(len(singles)))), math.Sqrt(3))
	}
}

// weigh sets Weights to the precision of each reading. Student's weights, which strict selects, all but drop a reading
// that does not fit. Until the image has had the chance to explain such readings, Huber's only bound their pull.
func (e *noise) weigh(residual []float32, strict bool) {
	vec.Mul(e.scaled, residual, e.scale)
	if e.Adapt(e.scaled); !strict {
		soften(e.Weights, e.Trust)
	}
	vec.Scale(e.Weights, float32(1/(e.Sigma*e.Sigma)), e.Weights)
}

// outliers counts the readings that have under a quarter of their usual weight.
func (e *noise) outliers() (count int) {
	for i, weight := range e.Weights {
		if 4*float64(weight)*e.Sigma*e.Sigma < float64(e.Trust[i]) {
			count++
		}
	}
	return count
}
