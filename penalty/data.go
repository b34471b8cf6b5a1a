package penalty

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/normal"
	"github.com/retrodict/retrodict/linop"
)

var errRange = errors.New("the numbers overflow: express M, the readings or alpha in units nearer to 1")

// A form is a way to hold M.
type form int

const (
	byGram     form = iota // MᵀM of each fold: the work depends on n alone
	byColumns              // Mᵀ, when there are few readings: the work is linear in n
	byProducts             // M·x and Mᵀ·y alone
)

// The largest symmetric matrices that are formed from a dense and from a sparse M.
const (
	largestSystem       = 5000
	largestSparseSystem = 3000
)

// chooseForm takes the columns once there are more than wide unknowns a reading.
func chooseForm(r *readings, wide int) form {
	if r.matrix == nil {
		return byProducts
	}
	largest, mayCopy := largestSystem, true
	if _, sparse := r.matrix.(*linop.Sparse); sparse {
		largest, mayCopy = largestSparseSystem, r.p*r.n <= smallMatrix
	}
	switch {
	case mayCopy && r.p <= largest && (r.n > wide*r.p || r.n > largest):
		return byColumns
	case r.n <= largest:
		return byGram
	}
	return byProducts
}

// data is a problem made ready for any number of solves, on all readings or without one fold.
type data struct {
	*readings
	region *region
	folds  folds
	form   form
	// parts or transposed is set, by the form.
	parts      []*normal.Equations
	transposed dense.Matrix
	// norms are those of M's columns, unless the form is byProducts.
	norms []float64
	normY float64
	// steepest is the largest entry of Mᵀ(y − M·centre): a lasso of that strength stays at the centre.
	steepest float64
	// penalty has everything but its strength.
	penalty term
	// one is the share of a single unknown in its own direction.
	one []float64

	rowProductsOnce sync.Once
	rowProductsSum  *dense.Symmetric
}

// newData leaves out the readings that slack marks. Slack is nil for a problem without bounds.
func newData(ctx context.Context, problem *retrodict.Problem, power float64, folds folds, slack []bool) (*data, error) {
	r, err := newReadings(ctx, problem, slack)
	if err != nil {
		return nil, err
	}
	d := &data{readings: r, region: newRegion(problem), folds: folds, normY: floats.Norm(r.y, 2), one: []float64{1}}
	d.penalty = term{power: power, centre: problem.FirstGuess}
	if d.penalty.centre == nil {
		d.penalty.centre = make([]float64, r.n)
	}
	if d.form = chooseForm(r, 3); d.unconstrainedRidge() {
		d.form = chooseForm(r, 1)
	}
	if err := d.read(ctx); err != nil {
		return nil, err
	}
	return d, d.measureScales()
}

func (d *data) unconstrainedRidge() bool {
	return d.penalty.power == 2 && d.region.floor < 0 && len(d.region.trees) == 0
}

func (d *data) read(ctx context.Context) (err error) {
	if d.form == byProducts {
		return nil
	}
	if err := d.centreRows(ctx); err != nil {
		return err
	}
	if d.form == byGram {
		d.parts, err = d.normals(ctx, d.folds)
	} else {
		d.transposed, err = d.columns(ctx)
	}
	if err != nil {
		return err
	}
	d.norms = make([]float64, d.n)
	for j := range d.norms {
		square := 0.0
		for _, part := range d.parts {
			square += part.Gram.At(j, j)
		}
		if d.form == byColumns {
			square = dense.Dot(d.transposed.Row(j), d.transposed.Row(j))
		}
		d.norms[j] = math.Sqrt(square)
	}
	return nil
}

// measureScales takes the unit of x from the best step along the gradient at the centre.
func (d *data) measureScales() error {
	f, gradient := d.fitWithout(noFold), make([]float64, d.n)
	f.descent(gradient, d.penalty.centre)
	d.steepest = floats.Norm(gradient, math.Inf(1))
	if d.steepest == 0 {
		// The centre fits best already, and only constraints can move x from it.
		copy(gradient, d.penalty.centre)
	}
	largest, curvature := floats.Norm(gradient, math.Inf(1)), 0.0
	if largest > 0 {
		floats.Scale(1/largest, gradient)
		curvature = d.curvature(f, gradient) / dense.Dot(gradient, gradient)
	}
	switch {
	case math.IsInf(d.steepest+curvature, 0) || math.IsNaN(d.steepest+curvature):
		return errRange
	case curvature <= 0:
		d.steepest, d.penalty.unit = 1, 1
	case d.steepest == 0:
		d.steepest, d.penalty.unit = largest*curvature, largest
	default:
		d.penalty.unit = d.steepest / curvature
	}
	return nil
}

// curvature returns ‖M·v‖².
func (d *data) curvature(f fit, v []float64) (sum float64) {
	if d.form == byGram {
		for _, part := range d.parts {
			sum += part.Gram.Quadratic(v)
		}
		return sum
	}
	image := make([]float64, d.p)
	f.image(image, v)
	return dense.Dot(image, image)
}

func (d *data) fitWithout(fold int) fit {
	if d.form == byGram {
		return newGramFit(d.readings, d.parts, fold)
	}
	return newProductFit(d.readings, d.transposed, d.folds, fold)
}

// rowProducts returns MMᵀ, which all folds share. The form must be byColumns.
func (d *data) rowProducts(ctx context.Context) (*dense.Symmetric, error) {
	d.rowProductsOnce.Do(func() {
		d.rowProductsSum = dense.NewSymmetric(d.p)
		gram := dense.NewGram(d.rowProductsSum)
		gram.Threads = true
		for j := 0; j < d.n && (j%256 != 0 || ctx.Err() == nil); j++ {
			gram.AddRow(1, d.transposed.Row(j))
		}
		gram.Flush()
	})
	return d.rowProductsSum, ctx.Err()
}

// A solver minimises ½‖y − Mx‖² + a term over the region. Each solve starts from the one before,
// and all must have the same power and centre.
type solver interface {
	solve(ctx context.Context, penalty term, goal goal) (outcome, error)
}

// A goal says how far a solve goes. Zeros select the solver's defaults.
type goal struct {
	// rough is enough to compare weights.
	rough      bool
	iterations int
	tolerance  float64
}

// An outcome's x belongs to the solver, until its next solve.
type outcome struct {
	x          []float64
	iterations int
	converged  bool
}

func (d *data) newSolver(f fit, power float64) solver {
	// Off zero, a kink cuts through the ratio ranges, and their corners no longer describe the objective.
	offCentre := len(d.region.trees) > 0 && slices.ContainsFunc(d.penalty.centre, func(c float64) bool { return c != 0 })
	switch {
	case power < 1:
		return &reweighting{data: d, fit: f, lasso: d.newSolver(f, 1)}
	case d.form == byProducts:
	case d.unconstrainedRidge():
		return newClosedForm(d, f)
	case power == 1 && !offCentre, power == 2 && d.form == byGram:
		return newActiveSet(d, f)
	}
	return newNewton(d, f)
}

// isSettled says whether ‖after − before‖ ≤ tolerance·‖after‖.
func isSettled(before, after []float64, tolerance float64) bool {
	return floats.Distance(before, after, 2) <= tolerance*floats.Norm(after, 2)
}
