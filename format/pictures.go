package format

import (
	"context"
	"io"
	"math"
	"slices"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/internal/raw"
	"github.com/retrodict/retrodict/format/picture"
)

// openPictures reads a picture file as one array of stored counts, with the pages, if there are several, as its first axis.
func openPictures(ctx context.Context, source *io.SectionReader) (container, error) {
	data, err := raw.ReadAll(ctx, source)
	if err != nil {
		return nil, err
	}
	pictures, err := picture.Decode(data)
	if err != nil {
		return nil, err
	}
	stack, depth := pictures[0].Array(), pictures[0].Depth
	for i, next := range pictures[1:] {
		page := next.Array()
		if !slices.Equal(page.Shape, stack.Shape) || next.Depth != depth {
			return nil, dataset.Unsupported("page %d differs from the first in size or depth; save a stack of equal pages", i+2)
		}
		stack.Data = append(stack.Data, page.Data...)
	}
	if len(pictures) > 1 {
		stack.Shape = slices.Insert(stack.Shape, 0, len(pictures))
	}
	stack.Type = dataset.Float32
	if scale := float64(depth.FullScale()); scale > 1 {
		if stack.Type = dataset.Uint16; scale == math.MaxUint8 {
			stack.Type = dataset.Uint8
		}
		for i, v := range stack.Data {
			stack.Data[i] = math.Round(v * scale)
		}
	}
	return single{stack}, nil
}
