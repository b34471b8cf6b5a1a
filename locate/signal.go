package locate

import "math"

// A tracer works out the modelled readings of sources, for one goroutine.
type tracer struct {
	*sensitivities
	// around holds the signals of the four cells around the last source, and weights their bilinear weights.
	around  [4][]float32
	weights [4]float32
}

func (m *model) newTracer() tracer {
	t := tracer{sensitivities: m.sensitivities}
	for k := range t.around {
		t.around[k] = m.readings.NewSignal()
	}
	return t
}

// unitSignal sets dst to the readings of one unit released by a source, interpolated bilinearly, and returns their sum.
func (t *tracer) unitSignal(dst []float32, from *source, weather blend) float64 {
	for _, signal := range t.around {
		clear(signal)
	}
	cells, w := t.corners(from.point)
	t.weights = w
	shares := from.shares()
	for k, p := range from.pulses[:from.count] {
		start, end := p.within(t.StepCount())
		for member, layers := range t.members {
			rate := shares[k] / (end - start) * weather.weight(member, len(t.members))
			for corner := 0; rate > 0 && corner < len(cells); corner++ {
				layers[from.layer].at(cells[corner]).addRelease(t.around[corner], start, end, float32(rate))
			}
		}
	}
	return bilinear(dst, t.around[0], t.around[1], t.around[2], t.around[3], w[0], w[1], w[2], w[3])
}

// pointShape turns the last unit signal into the shape of the source's own plume, and returns its new sum.
//
// The bilinear mean of four plumes is wider than any of them. Their geometric mean is one plume between them, and for normal
// plumes the very one. The mean of eighth roots is nearly that, and keeps something of a reading that only some of them reach.
func (t *tracer) pointShape(signal []float32, sum float64) float64 {
	w := t.weights
	scale := float32(1 / math.Sqrt(math.Sqrt(math.Sqrt(sum)))) // keeps the powers under 1
	return powerMean(signal, t.around[0], t.around[1], t.around[2], t.around[3], scale*w[0], scale*w[1], scale*w[2], scale*w[3])
}
