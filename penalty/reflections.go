package penalty

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/parallel"
)

// leastSquaresByReflections finds the nearest least-squares solution by Householder reflections, which
// lose no digits to a Gram matrix and reveal the rank.
func (d *data) leastSquaresByReflections(ctx context.Context) ([]float64, error) {
	// system is [M, y − M·centre], or a triangle with the same least-squares solutions.
	var system dense.Matrix
	var err error
	if d.p > d.n {
		system, err = d.triangulate(ctx)
	} else {
		system = dense.New(d.p, d.n+1)
		err = d.eachRow(ctx, 0, d.p, func(i int, scale float64, row []float64) { d.augment(system.Row(i), i, scale, row) })
	}
	if err != nil {
		return nil, err
	}
	levelled := dense.New(system.Rows, system.Cols)
	lengths := make([]float64, d.n+1)
	for j := range lengths {
		if lengths[j] = 1; j < d.n && d.norms[j] > 0 {
			lengths[j] = d.norms[j]
		}
	}
	for i := range system.Rows {
		floats.DivTo(levelled.Row(i), system.Row(i), lengths)
	}
	x, rank, err := shortestSolution(ctx, system, d.rankTolerance()*floats.Norm(d.norms, 2))
	// A column that is merely short is no lack of rank. Where one was taken for that, x is the shortest in the columns' own measure.
	if seen := floats.Count(func(norm float64) bool { return norm > 0 }, d.norms); err == nil && rank < min(seen, system.Rows) {
		var other []float64
		var otherRank int
		if other, otherRank, err = shortestSolution(ctx, levelled, d.rankTolerance()*math.Sqrt(float64(seen))); otherRank > rank {
			floats.DivTo(x, other, lengths[:d.n])
		}
	}
	if err != nil {
		return nil, err
	}
	for j, norm := range d.norms {
		if norm == 0 {
			x[j] = 0
		}
	}
	dense.Axpy(x, 1, d.penalty.centre)
	return x, nil
}

func (d *data) augment(dst []float64, i int, scale float64, row []float64) {
	floats.ScaleTo(dst[:d.n], scale, row)
	dst[d.n] = d.y[i] - dense.Dot(d.penalty.centre, dst)
}

// triangulate reduces the rows to n, in one pass.
func (d *data) triangulate(ctx context.Context) (dense.Matrix, error) {
	parts := make([]*reducer, d.stretches(d.n*(d.n+reducerDepth)))
	err := d.eachStretch(ctx, len(parts), func(stretch, from, to int) error {
		part, augmented := newReducer(dense.New(d.n, d.n+1), len(parts) == 1), make([]float64, d.n+1)
		parts[stretch] = part
		defer part.flush(ctx)
		return d.eachRow(ctx, from, to, func(i int, scale float64, row []float64) {
			d.augment(augmented, i, scale, row)
			part.add(ctx, augmented)
		})
	})
	for _, part := range parts[1:] {
		for i := range d.n {
			parts[0].add(ctx, part.triangle.Row(i))
		}
	}
	parts[0].flush(ctx)
	if err == nil {
		err = ctx.Err()
	}
	return parts[0].triangle, err
}

// reducerDepth is the number of rows that are folded into the triangle together.
const reducerDepth = 256

// A reducer folds rows [a, b] into an upper triangle [R, r], so that ‖R·x − r‖² gains (a·x − b)², but for a constant.
type reducer struct {
	triangle dense.Matrix
	// waiting holds the rows to come as its columns.
	waiting dense.Matrix
	count   int
	threads bool
}

func newReducer(triangle dense.Matrix, threads bool) *reducer {
	const stride = reducerDepth + 8 // so that a column does not fall in one cache set
	waiting := dense.New(triangle.Cols, stride)
	return &reducer{triangle: triangle, waiting: waiting, threads: threads}
}

func (r *reducer) add(ctx context.Context, row []float64) {
	for j, v := range row {
		r.waiting.Data[j*r.waiting.Stride+r.count] = v
	}
	if r.count++; r.count == reducerDepth {
		r.flush(ctx)
	}
}

func (r *reducer) flush(ctx context.Context) {
	waiting := r.waiting.Slice(0, 0, r.waiting.Rows, r.count)
	// Reflections are applied in groups, so that each later column is fetched once for the whole group.
	var group [16]reflection
	for first := 0; first < r.triangle.Rows && r.count > 0 && ctx.Err() == nil; first += len(group) {
		size := min(len(group), r.triangle.Rows-first)
		apply := func(count, column int) {
			for k, h := range group[:count] {
				h.apply(&r.triangle.Row(first + k)[column], waiting.Row(column))
			}
		}
		for k := range size {
			apply(k, first+k)
			group[k] = newReflection(&r.triangle.Row(first + k)[first+k], waiting.Row(first+k))
		}
		eachPiece(waiting.Rows-first-size, size*r.count, r.threads, func(k int) { apply(size, first+size+k) })
	}
	r.count = 0
}

// eachPiece visits count pieces of work of the given size, on several threads if allowed and worth it.
func eachPiece(count, size int, threads bool, visit func(k int)) {
	batch := max(1, count)
	if threads {
		batch = max(1, (1<<17)/max(1, size))
	}
	parallel.Ranges(count, batch, func(_, from, to int) {
		for k := from; k < to; k++ {
			visit(k)
		}
	})
}

// A reflection is I − weight·(1, tail)(1, tail)ᵀ.
type reflection struct {
	weight float64
	tail   []float64
}

// newReflection returns the reflection that gathers the vector (head, tail) into its head, and sets the head.
// It keeps the tail's memory.
func newReflection(head *float64, tail []float64) reflection {
	rest := dense.Dot(tail, tail)
	if rest < 0x1p-1000 { // Squares this small have lost their digits.
		return reflection{}
	}
	length := -math.Copysign(math.Sqrt(*head**head+rest), *head)
	floats.Scale(1/(*head-length), tail)
	h := reflection{(length - *head) / length, tail}
	*head = length
	return h
}

func (h reflection) apply(head *float64, tail []float64) {
	if h.weight != 0 {
		along := h.weight * (*head + dense.Dot(h.tail, tail))
		*head -= along
		dense.Axpy(tail, -along, h.tail)
	}
}

// A pivotRow is a row [a, b] and the squared length of the part of a that is not yet reduced.
type pivotRow struct {
	values    []float64
	remaining float64
}

// reflect applies q[from:], each of which acts on the entries from its own position on.
func (r *pivotRow) reflect(q []reflection, from int) {
	a := r.values[:len(r.values)-1]
	for k := from; k < len(q); k++ {
		q[k].apply(&a[k], a[k+1:])
	}
	r.remaining = dense.Dot(a[len(q):], a[len(q):])
}

// lowerTriangle sorts the rows and writes them as L·Q, until none has more than negligible left. L stays in the
// rows. Each pivot is within a factor of 100 of the longest row, which reveals the rank, and that slack
// lets a group of reflections go over the other rows in one pass.
func lowerTriangle(ctx context.Context, rows []pivotRow, negligible float64) (q []reflection) {
	longestFirst := func(a, b pivotRow) int { return cmp.Compare(b.remaining, a.remaining) }
	for len(q) < len(rows) && ctx.Err() == nil {
		first, end := len(q), min(len(rows), len(q)+24)
		slices.SortStableFunc(rows[first:], longestFirst)
		least := max(negligible*negligible, 1e-4*rows[first].remaining)
		for k := first; k < end && rows[k].remaining > least; k++ {
			a := rows[k].values
			q = append(q, newReflection(&a[k], a[k+1:len(a)-1]))
			for i := k + 1; i < end; i++ {
				rows[i].reflect(q, k)
			}
			slices.SortStableFunc(rows[k+1:end], longestFirst)
		}
		if len(q) == first {
			break
		}
		eachPiece(len(rows)-end, (len(q)-first)*len(q[first].tail), true, func(i int) { rows[end+i].reflect(q, first) })
	}
	return q
}

// shortestSolution returns the shortest x that minimises ‖A·x − b‖ for system = [A, b], which it overwrites,
// and the rank of A.
func shortestSolution(ctx context.Context, system dense.Matrix, negligible float64) (x []float64, rank int, err error) {
	n, rows := system.Cols-1, make([]pivotRow, system.Rows)
	for i := range rows {
		rows[i].values = system.Row(i)
		rows[i].reflect(nil, 0)
	}
	q := lowerTriangle(ctx, rows, negligible)
	// With its rows and columns reversed, the top of L is an upper triangle. The other rows are folded into it.
	rank = len(q)
	reducer, reversed := newReducer(dense.New(rank, rank+1), true), make([]float64, rank+1)
	for i, row := range rows {
		clear(reversed)
		copy(reversed, row.values[:min(i+1, rank)])
		slices.Reverse(reversed[:rank])
		if reversed[rank] = row.values[n]; i < rank {
			copy(reducer.triangle.Row(rank-1-i), reversed)
		} else {
			reducer.add(ctx, reversed)
		}
	}
	reducer.flush(ctx)
	x = make([]float64, n)
	for i := rank - 1; i >= 0; i-- {
		row := reducer.triangle.Row(i)
		x[i] = (row[rank] - dense.Dot(row[i+1:rank], x[i+1:])) / row[i]
	}
	slices.Reverse(x[:rank])
	for k, h := range slices.Backward(q) {
		h.apply(&x[k], x[k+1:])
	}
	return x, rank, ctx.Err()
}
