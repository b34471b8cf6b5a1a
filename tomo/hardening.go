package tomo

import "github.com/retrodict/retrodict/internal/kernel/vec"

// hardening lets the readings bend. A tube's soft rays are absorbed first, so a thick path reads less than its length
// says, and a uniform material would look denser at its rim. The true line integral is taken to be y + β·bend(y), and β
// is eliminated from every residual by least squares. A nil hardening does nothing.
type hardening struct {
	// bend is y³, less the multiple of y that would change the scale of the image.
	bend []float32
	// probe gives the best β as its product with a residual.
	probe []float32
	// absent says that the best β is negative, which no beam causes, so that 0 is used.
	absent bool
}

func newHardening(data *readings) *hardening {
	h := &hardening{bend: make([]float32, len(data.values)), probe: make([]float32, len(data.values))}
	// Wild readings get no say in β.
	y := h.probe
	vec.Clamp(y, data.values, 0, 1.3*max(0, sampledQuantile(data.values, 0.97)))
	vec.Mul(h.bend, y, y)
	vec.Mul(h.bend, h.bend, y)
	if sum := vec.Sum(y); sum > 0 {
		vec.Axpy(h.bend, float32(-vec.Sum(h.bend)/sum), y)
	}
	h.reweigh(data.observed)
	return h
}

// reweigh takes the precisions of the readings.
func (h *hardening) reweigh(weights []float32) {
	if h == nil {
		return
	}
	vec.Mul(h.probe, h.bend, weights)
	if energy := vec.Dot(h.probe, h.bend); energy > 0 {
		vec.Scale(h.probe, float32(1/energy), h.probe)
	}
}

// detect looks for hardening in the plain residual.
func (h *hardening) detect(residual []float32) {
	if h != nil {
		h.absent = vec.Dot(h.probe, residual) > 0
	}
}

// remove takes from a residual what a bend explains.
func (h *hardening) remove(residual []float32) {
	if h != nil && !h.absent {
		vec.Axpy(residual, float32(-vec.Dot(h.probe, residual)), h.bend)
	}
}
