package retrodict

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/order"
)

// explain adds to a method's result what is the same for every method: the fit, and what the readings cannot show.
func (s survey) explain(p *Problem, r *Result) error {
	if slices.ContainsFunc(r.X, notFinite) {
		return fmt.Errorf("%s broke down on this problem and gave no finite estimate: try another method", r.Method)
	}
	if r.Fitted == nil {
		r.Fitted = make([]float64, len(p.Y))
		p.Op().Apply(r.Fitted, r.X)
		dense.Axpy(r.Fitted, 1, r.Background)
	}
	if p.M != nil {
		r.Unexplained = s.unexplained(p, r.Background)
	}
	if p.M != nil && r.Visibility == nil {
		noise := floats.Distance(p.Y, r.Fitted, 2) / math.Sqrt(float64(len(p.Y)))
		strength := make([]float64, len(r.X))
		for j, square := range s.columnSquares {
			if square > 0 {
				strength[j] = math.Sqrt(square) / noise
			}
		}
		r.Visibility = p.Unknowns().Visibility(strength, r.X, nil)
	}
	r.holdUnseen(p)
	return nil
}

// unexplained lists the readings in empty rows that exceed their detection limit, three times their sigma, and
// five times the noise. Readings in empty rows are noise or background by definition, so their scatter measures it.
func (s survey) unexplained(p *Problem, background []float64) []int {
	var rows []int
	var excess []float64
	entry := func(values []float64, i int) float64 {
		if len(values) == 0 {
			return 0
		}
		return values[i]
	}
	for i, empty := range s.emptyRow {
		if empty {
			rows, excess = append(rows, i), append(excess, p.Y[i]-entry(background, i))
		}
	}
	// The upper quartile works whether or not negative readings were cut to zero. It means nothing where detections
	// may fill a quarter of the rows: when there are few, or when they are all above zero.
	const fewRows = 20
	noise := 0.0
	if values := slices.Clone(excess); len(values) >= fewRows && order.Quantile(values, 0.4) <= 0 {
		noise = order.UpperDeviation(values)
	}
	var found []int
	for k, i := range rows {
		if excess[k] > max(5*noise, 3*entry(p.Details.Sigma, i)) && p.Y[i] >= entry(p.Details.Limit, i) {
			found = append(found, i)
		}
	}
	return found
}
