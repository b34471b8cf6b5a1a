package dataset_test

import (
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/dataset"
)

func TestWeightsDoNotDependOnAKindsUnit(t *testing.T) {
	kinds := []dataset.Kind{{Unit: "a"}, {Unit: "a"}, {Unit: "b"}, {Unit: "b"}}
	for _, sigma := range [][]float64{nil, {0.5, 0, 0, 0}} {
		d, y, scaled := dataset.Details{Kind: kinds, Sigma: sigma}, []float64{1, 2, 3, 4}, []float64{1, 2, 3e6, 4e6}
		weights := d.Weights(y)
		if sigma != nil && weights[1] != 2 {
			t.Errorf("a missing sigma gives the weight %g", weights[1])
		}
		floats.Mul(scaled, d.Weights(scaled))
		if floats.Mul(y, weights); !floats.EqualApprox(y, scaled, 1e-12) {
			t.Errorf("the weighted readings are %v in one unit and %v in another", y, scaled)
		}
	}
	if got := (dataset.Details{Kind: kinds[:2]}).Weights([]float64{1, 2}); got != nil {
		t.Errorf("one unit without sigmas has the weights %v", got)
	}
}
