package lesson

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/bayes"
	"github.com/retrodict/retrodict/penalty"
)

// Lecture holds the lecture's examples with two unknowns, each a loss over the plane and what a method does on it.
type Lecture struct {
	// Penalties are 3 = x₁ + x₂ with no penalty, and with Σ|x|ᵖ for p = 2, 1 and ½.
	Penalties []Landscape
	// Variational shows ridge and ARD learning their weights: on 3 = x₁ + x₂, and with a second reading.
	Variational []Landscape
	// Products are 6 = x₁·x₂, without and with the preference for whole numbers.
	Products []Landscape
}

// Landscape is a loss over the square in which both unknowns run from Low to High.
type Landscape struct {
	Name      string
	Low, High float64
	Loss      func(x [2]float64) float64
	Paths     []Path
}

// Path is the points that a method passes. The last is its answer; a direct method has only that one.
type Path struct {
	Name   string
	Points [][]float64
}

// End returns the answer.
func (p Path) End() []float64 { return p.Points[len(p.Points)-1] }

// RunLecture works through the examples.
func RunLecture(ctx context.Context) (*Lecture, error) {
	l := &Lecture{Products: products()}
	sum := &retrodict.Problem{M: mat.NewDense(1, 2, []float64{1, 1}), Y: []float64{3}, AllowNegative: true}
	for _, power := range []float64{0, 2, 1, 0.5} {
		landscape, err := penalised(ctx, sum, power)
		if err != nil {
			return nil, err
		}
		l.Penalties = append(l.Penalties, landscape)
	}
	two := &retrodict.Problem{M: mat.NewDense(2, 2, []float64{1, 1, 0, 0.5}), Y: []float64{3, 0.4}, AllowNegative: true}
	for k, problem := range []*retrodict.Problem{sum, two} {
		landscape, err := variational(ctx, problem)
		if err != nil {
			return nil, err
		}
		landscape.Name = []string{"3 = x₁ + x₂", "3 = x₁ + x₂ and 0.4 = x₂/2"}[k]
		l.Variational = append(l.Variational, landscape)
	}
	return l, nil
}

func misfit(problem *retrodict.Problem, x [2]float64) (sum float64) {
	for i, y := range problem.Y {
		r := y - problem.M.At(i, 0)*x[0] - problem.M.At(i, 1)*x[1]
		sum += r * r
	}
	return sum
}

// penalised has a weight of 1, or no penalty for a power of 0.
func penalised(ctx context.Context, problem *retrodict.Problem, power float64) (Landscape, error) {
	var method retrodict.Method = penalty.OLS{}
	l := Landscape{Name: "no penalty", Low: -1, High: 4, Loss: func(x [2]float64) float64 { return misfit(problem, x) }}
	if power > 0 {
		method, l.Name = penalty.Lp{P: power, Alpha: 1}, fmt.Sprint("p = ", power)
		l.Loss = func(x [2]float64) float64 {
			return misfit(problem, x) + math.Pow(math.Abs(x[0]), power) + math.Pow(math.Abs(x[1]), power)
		}
	}
	result, err := retrodict.Solve(ctx, problem, method, nil)
	if err != nil {
		return l, err
	}
	l.Paths = []Path{{method.Name(), [][]float64{result.X}}}
	return l, nil
}

// variational starts from a weight of 0.1, as the lecture does, and holds the noise variance at 1.
func variational(ctx context.Context, problem *retrodict.Problem) (Landscape, error) {
	const certain = 1e12
	options := bayes.Options{AsPublished: true, Hyper: bayes.Hyper{Upsilon: 0.1, Theta0: certain, Rho0: certain}}
	l := Landscape{Low: -0.5, High: 3.5, Loss: func(x [2]float64) float64 { return misfit(problem, x) }}
	for _, method := range []retrodict.Method{bayes.Ridge{Options: options}, bayes.ARD{Options: options}} {
		path := Path{Name: method.Name()}
		// Late iterations move little, so ever fewer of them are kept.
		for count := 1; count <= 2000; count += 1 + count/4 {
			x, err := iterate(ctx, problem, method, count)
			if err != nil {
				return l, err
			}
			path.Points = append(path.Points, x)
		}
		l.Paths = append(l.Paths, path)
	}
	return l, nil
}

func products() (landscapes []Landscape) {
	for k, alpha := range []float64{0, 1} {
		model := penalty.Multiplicative{Y: 6, Alpha: alpha}
		l := Landscape{Name: []string{"no preference", "whole numbers preferred"}[k], High: 7, Loss: model.Loss}
		for _, start := range [][2]float64{{0.5, 5.6}, {4.5, 3.4}, {1.4, 2.1}, {4.7, 0.9}, {0.6, 4.3}} {
			path := Path{Name: fmt.Sprintf("from (%g, %g)", start[0], start[1])}
			for _, x := range model.Descend(start) {
				path.Points = append(path.Points, slices.Clone(x[:]))
			}
			l.Paths = append(l.Paths, path)
		}
		landscapes = append(landscapes, l)
	}
	return landscapes
}

// Grid returns the loss at the centres of size × size cells, row by row from the lowest x₂ up.
func (l Landscape) Grid(size int) []float64 {
	half := (l.High - l.Low) / float64(size) / 2
	centres, values := floats.Span(make([]float64, size), l.Low+half, l.High-half), make([]float64, 0, size*size)
	for _, second := range centres {
		for _, first := range centres {
			values = append(values, l.Loss([2]float64{first, second}))
		}
	}
	return values
}
