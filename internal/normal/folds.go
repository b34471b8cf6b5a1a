package normal

import (
	"context"

	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/parallel"
	"github.com/retrodict/retrodict/linop"
)

// BuildFolds is [Build] for count sets of rows at once, still in one pass. Row i belongs to set fold[i],
// or to the first when fold is nil.
func BuildFolds(ctx context.Context, m linop.RowReader, y, scale []float64, fold []int, count int) ([]*Equations, error) {
	sums := make([]*Equations, count)
	return sums, fill(ctx, sums, m, y, scale, fold)
}

// fill adds the rows to the sums, and creates those that are nil.
func fill(ctx context.Context, sums []*Equations, m linop.RowReader, y, scale []float64, fold []int) error {
	rows, cols := m.Dims()
	parts, count := make([]foldSums, 1), len(sums)
	if cols <= narrow {
		// Each set of each part has a sum to clear and to add, which takes some hundred rows to pay for.
		parts = make([]foldSums, min(maxParts, 1+rows*cols*cols/partWork, 1+rows/(512*count)))
	}
	parallel.For(len(parts), func(_, k int) {
		if parts[k] = (foldSums{y: y, scale: scale, fold: fold, sums: sums}); k > 0 {
			parts[k].sums = make([]*Equations, count)
		}
		parts[k].add(ctx, m, k*rows/len(parts), (k+1)*rows/len(parts), len(parts) == 1)
	})
	for _, part := range parts[1:] {
		for f, sum := range sums {
			sum.Gram.AddScaled(1, part.sums[f].Gram)
			dense.Axpy(sum.RHS, 1, part.sums[f].RHS)
			sum.YY += part.sums[f].YY
		}
	}
	return ctx.Err()
}

type foldSums struct {
	y, scale []float64
	fold     []int
	sums     []*Equations
}

// take returns the set and the scale of row i, and adds its reading to the set.
func (s *foldSums) take(i int) (set int, scale float64) {
	if scale = 1; s.scale != nil {
		scale = s.scale[i]
	}
	if s.fold != nil {
		set = s.fold[i]
	}
	s.sums[set].YY += scale * s.y[i] * scale * s.y[i]
	return set, scale
}

func (s *foldSums) add(ctx context.Context, m linop.RowReader, from, to int, threads bool) {
	rows, cols := m.Dims()
	for f, sum := range s.sums {
		if sum == nil {
			s.sums[f] = &Equations{Gram: dense.NewSymmetric(cols), RHS: make([]float64, cols)}
		}
	}
	// The dense kernel is some hundred times quicker an entry, so it wins above a twentieth filled.
	if sparse, ok := m.(*linop.Sparse); ok && len(sparse.Values) < rows*cols/20 {
		s.addSparse(ctx, sparse, from, to)
		return
	}
	grams := make([]*dense.Gram, len(s.sums))
	for f := range grams {
		grams[f] = dense.NewGram(s.sums[f].Gram)
		grams[f].Threads = threads
	}
	ended := linop.EachRow(ctx, m, from, to, func(i int, row []float64) {
		if set, scale := s.take(i); scale != 0 {
			grams[set].AddRow(scale, row)
			dense.Axpy(s.sums[set].RHS, scale*scale*s.y[i], row)
		}
	})
	for f := 0; f < len(grams) && ended == nil; f++ {
		grams[f].Flush()
	}
}

func (s *foldSums) addSparse(ctx context.Context, m *linop.Sparse, from, to int) {
	for i := from; i < to && ctx.Err() == nil; i++ {
		set, scale := s.take(i)
		columns, values := m.Row(i)
		for k, j := range columns {
			weighted := scale * scale * values[k]
			s.sums[set].RHS[j] += weighted * s.y[i]
			for l, other := range columns[:k+1] {
				s.sums[set].Gram.Add(int(other), int(j), weighted*values[l])
			}
		}
	}
}
