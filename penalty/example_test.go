package penalty_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/penalty"
)

// One reading, 3 = x₁ + x₂, leaves the answer to the penalty.
func Example() {
	problem := &retrodict.Problem{M: mat.NewDense(1, 2, []float64{1, 1}), Y: []float64{3}}
	for _, method := range []retrodict.Method{penalty.OLS{}, penalty.Tikhonov{Alpha: 1}, penalty.Lasso{Alpha: 1}} {
		result, err := retrodict.Solve(context.Background(), problem, method, nil)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s %.2f\n", result.Method, result.X)
	}
	// Output:
	// ols [1.50 1.50]
	// tikhonov [1.00 1.00]
	// lasso [2.50 0.00]
}

// The readings suggest equal amounts, but the range of the ratio is a hard constraint.
func ExampleNNLS() {
	result, err := retrodict.Solve(context.Background(), &retrodict.Problem{
		M: mat.NewDense(2, 2, []float64{1, 0, 0, 1}), Y: []float64{5, 5},
		Species: []string{"Cs-137", "I-131"},
		Ratios:  []retrodict.Ratio{{Numerator: "I-131", Denominator: "Cs-137", Low: 3, High: 10}},
	}, penalty.NNLS{}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", result.X)
	// Output: [2.00 6.00]
}

func ExamplePath() {
	problem := &retrodict.Problem{M: mat.NewDense(2, 2, []float64{1, 0, 0, 1}), Y: []float64{3, 1}}
	estimates, err := penalty.Path(context.Background(), problem, 1, []float64{1, 4, 8})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", estimates)
	// Output: [[2.5 0.5] [1.0 0.0] [0.0 0.0]]
}

func ExampleMultiplicative() {
	path := penalty.Multiplicative{Y: 6, Alpha: 1}.Descend([2]float64{4.5, 3.4})
	fmt.Printf("%.2f\n", path[len(path)-1])
	// Output: [2.00 3.00]
}
