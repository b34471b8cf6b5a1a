package linop

const (
	// sweepLanes is the widest vector. The points of a sweep are padded to a multiple of it.
	sweepLanes = 16
	// A vector of points that lie at most this many cells apart reads a window of one vector, or of two.
	narrowStep, wideStep = 0.999, 2.05
)

// integral is the running integral of a function that is constant in each of a row of cells. In cell c it is
// intercepts[c] + slopes[c]·z. Cell 0 stands for all before the row, and the last for all after it.
type integral struct{ intercepts, slopes []float32 }

func newIntegrals(count, cells int) []integral {
	length := padded(cells+2) + 2*sweepLanes // A window may start at the last cell.
	integrals, memory := make([]integral, count), make([]float32, 2*count*length)
	for i := range integrals {
		integrals[i] = integral{memory[2*i*length:][:length], memory[(2*i+1)*length:][:length]}
	}
	return integrals
}

func padded(n int) int { return (n + sweepLanes - 1) / sweepLanes * sweepLanes }

// accumulate sets the intercepts from slopes[1:], for cells between the given bounds.
func (t integral) accumulate(bounds []float32) {
	// The intercept changes only where the slope does, which keeps the integral continuous.
	intercepts, slopes := t.intercepts[1:][:len(bounds)], t.slopes[1:][:len(bounds)]
	var intercept, before float32
	for c, bound := range bounds {
		slope := slopes[c]
		intercept += (before - slope) * bound
		intercepts[c], before = intercept, slope
	}
}

// mapping takes a point p to z = offset + gain·p, which lies in the cell cellOffset + cellGain·z/(1 + perspective·z).
// The kernels rely on the order of its fields.
type mapping struct {
	offset, gain, scale                         float32
	cellOffset, cellGain, perspective, lastCell float32
}

// sweepPortable adds to each sum the scaled value of the integral at its point.
func sweepPortable(sums, at []float32, t *integral, m *mapping) {
	intercepts, slopes, last := t.intercepts, t.slopes, int(m.lastCell)
	for i, p := range at[:len(sums)] {
		z := m.offset + m.gain*p
		seen := z
		if m.perspective != 0 {
			seen /= 1 + m.perspective*z
		}
		cell := min(max(int(m.cellOffset+m.cellGain*seen), 0), last)
		sums[i] += m.scale * (intercepts[cell] + slopes[cell]*z)
	}
}
