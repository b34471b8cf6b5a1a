package retrodict_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/bayes"
)

// Eight readings of a release in three steps, of which the second was empty.
func ExampleSolve() {
	problem := &retrodict.Problem{
		M: mat.NewDense(8, 3, []float64{4, 0, 0, 3, 1, 0, 2, 2, 0, 1, 3, 1, 0, 4, 1, 0, 2, 2, 0, 1, 3, 0, 0, 4}),
		Y: []float64{40.3, 29.8, 20.1, 14.9, 4.8, 10.2, 15.1, 19.8},
	}
	result, err := retrodict.Solve(context.Background(), problem, bayes.Auto{}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f\n", result.X)
	// Output: [10 0 5]
}

// One reading fixes the sum of two unknowns better than it fixes either.
func ExamplePosterior() {
	problem := &retrodict.Problem{M: mat.NewDense(1, 2, []float64{1, 1}), Y: []float64{3}, AllowNegative: true}
	// These priors hold the deviation of each unknown at 10, and that of the noise at 0.1.
	held := bayes.Hyper{Alpha0: 1e9, Beta0: 1e11, Theta0: 1e9, Rho0: 1e7}
	result, err := retrodict.Solve(context.Background(), problem, bayes.Ridge{Options: bayes.Options{AsPublished: true, Hyper: held}}, nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, weights := range [][]float64{{1, 0}, {1, 1}} {
		lower, upper := result.Posterior.Interval(weights, 0.9)
		fmt.Printf("%v: %.2f to %.2f\n", weights, lower, upper)
	}
	// Output:
	// [1 0]: -10.13 to 13.13
	// [1 1]: 2.84 to 3.16
}

// The readings cannot tell the second and third species apart, but a range on their ratio can.
func ExampleRatio() {
	problem := &retrodict.Problem{
		M:       mat.NewDense(6, 3, []float64{1, 0, 0, 2, 1, 1, 0, 2, 2, 3, 1, 1, 1, 3, 3, 2, 2, 2}),
		Y:       []float64{1.02, 6.97, 10.05, 7.98, 15.96, 12.03},
		Species: []string{"a", "b", "c"},
		Ratios:  []retrodict.Ratio{{Numerator: "c", Denominator: "b", Low: 1.4, High: 1.6}},
	}
	result, err := retrodict.Solve(context.Background(), problem, bayes.LSAPCi{}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f\n", result.X)
	// Output: [1 2 3]
}
