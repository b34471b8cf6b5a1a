package picture

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/internal/raw"
	"github.com/retrodict/retrodict/internal/memory"
	"github.com/retrodict/retrodict/internal/parallel"
)

// Stack is a TIFF file as one array of the numbers that it stores: not turned, inverted or looked up in a colour table.
// Its axes are the pages if there are several, the rows, the columns, and the samples if a pixel has several.
// An ImageJ hyperstack has its frames, slices and channels in place of the pages.
type Stack struct {
	pages []tiffPage
	// leading is the axes that the pages make up.
	leading  []int
	variable dataset.Variable
}

// OpenStack lists the pages of a TIFF file, and reads none.
func OpenStack(content *io.SectionReader) (*Stack, error) {
	pages, err := tiffPages(content)
	if err != nil {
		return nil, err
	}
	s, first := &Stack{pages: pages}, pages[0]
	if s.variable.Type, err = first.sampleType(); err != nil {
		return nil, err
	}
	for i, page := range pages {
		if page.width != first.width || page.height != first.height || page.samples != first.samples || page.bits != first.bits {
			return nil, unsupported("page %d differs from the first in size or depth; save a stack of equal pages", i+1)
		}
	}
	axes := first.stackAxes()
	s.leading = []int{max(1, axes["frames"]), max(1, axes["slices"]), max(1, axes["channels"])}
	if count, _ := dataset.Count(s.leading); count != len(pages) {
		s.leading = []int{len(pages)}
	}
	s.leading = slices.DeleteFunc(s.leading, func(length int) bool { return length == 1 })
	if s.variable.Shape = append(slices.Clone(s.leading), first.height, first.width); first.samples > 1 {
		s.variable.Shape = append(s.variable.Shape, first.samples)
	}
	return s, nil
}

// Pages returns the number of pages.
func (s *Stack) Pages() int { return len(s.pages) }

// Variables describes the file's one array, whose name is empty.
func (s *Stack) Variables() []dataset.Variable { return []dataset.Variable{s.variable} }

// Read returns the whole array.
func (s *Stack) Read(ctx context.Context, _ string) (*dataset.Array, error) {
	shape := slices.Clone(s.variable.Shape)
	data, err := s.ReadBlock(ctx, "", make([]int, len(shape)), shape)
	if err != nil {
		return nil, err
	}
	return &dataset.Array{Shape: shape, Type: s.variable.Type, Data: data}, nil
}

// ReadBlock returns the block of the given shape that begins at start.
func (s *Stack) ReadBlock(ctx context.Context, _ string, start, shape []int) ([]float64, error) {
	count, err := raw.BlockCount(s.variable.Shape, start, shape)
	if err != nil || count == 0 {
		return nil, err
	}
	lead := len(s.leading)
	var wanted []int
	_ = raw.EachRun(s.leading, start[:lead], shape[:lead], func(from, _, length int) error {
		for page := range length {
			wanted = append(wanted, from+page)
		}
		return nil
	})
	corner, size := append(slices.Clone(start[lead:]), 0), append(slices.Clone(shape[lead:]), 1)
	block, failures := memory.Room[float64](count), make([]error, len(wanted))
	parallel.For(len(wanted), func(_, k int) {
		if failures[k] = ctx.Err(); failures[k] != nil {
			return
		}
		page := block[k*(count/len(wanted)):]
		err := s.pages[wanted[k]].readRows(corner[0], corner[0]+size[0], func(sample, x, y int, numbers []float64, step int) {
			if sample -= corner[2]; sample < 0 || sample >= size[2] {
				return
			}
			row := page[(y-corner[0])*size[1]*size[2]+sample:]
			for column := max(x, corner[1]); column < corner[1]+size[1] && (column-x)*step < len(numbers); column++ {
				row[(column-corner[1])*size[2]] = numbers[(column-x)*step]
			}
		})
		if err != nil {
			failures[k] = fmt.Errorf("page %d: %w", wanted[k]+1, err)
		}
	})
	return block, cmp.Or(failures...)
}
