package format

import (
	"context"
	"fmt"
	"io"
	"math"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/internal/raw"
	"github.com/retrodict/retrodict/format/picture"
)

// openPictures opens a picture file as one array of stored counts.
func openPictures(ctx context.Context, source *io.SectionReader, kind picture.Format) (container, error) {
	if kind == picture.TIFF {
		stack, err := picture.OpenStack(source)
		return tiffStack{stack, source}, err
	}
	data, err := raw.ReadAll(ctx, source)
	if err != nil {
		return nil, err
	}
	pages, err := picture.Decode(data)
	if err != nil {
		return nil, err
	}
	return onePicture{pages[0]}, nil
}

type tiffStack struct {
	*picture.Stack
	source *io.SectionReader
}

// onePicture is the content of a PNG or JPEG file.
type onePicture struct{ *dataset.Picture }

func (p onePicture) Variables() []dataset.Variable {
	v := dataset.Variable{Shape: []int{p.Height, p.Width}, Type: dataset.Uint8}
	if channels := len(p.Channels()); channels > 1 {
		v.Shape = append(v.Shape, channels)
	}
	if p.Depth == dataset.Depth16 {
		v.Type = dataset.Uint16
	}
	return []dataset.Variable{v}
}

func (p onePicture) Read(context.Context, string) (*dataset.Array, error) {
	array, scale := p.Array(), float64(p.Depth.FullScale())
	array.Type = p.Variables()[0].Type
	for i, v := range array.Data {
		array.Data[i] = math.Round(v * scale)
	}
	return array, nil
}

// IsPicture reports whether the file is a PNG, JPEG or TIFF.
func (f *File) IsPicture() bool {
	switch f.content.(type) {
	case onePicture, tiffStack:
		return true
	}
	return false
}

// Picture returns the file's one picture as it is meant to look, where [File.Array] gives the stored counts.
func (f *File) Picture(ctx context.Context) (*dataset.Picture, error) {
	switch content := f.content.(type) {
	case onePicture:
		return content.Picture, nil
	case tiffStack:
		if content.Pages() > 1 {
			return nil, fmt.Errorf("%s holds %d pages, and one picture is needed: save the page as a file of its own", f.Path, content.Pages())
		}
		data, err := raw.ReadAll(ctx, content.source)
		var pages []*dataset.Picture
		if err == nil {
			pages, err = picture.Decode(data)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.Path, err)
		}
		return pages[0], nil
	}
	return nil, fmt.Errorf("%s: this is %s, not a picture", f.Path, f.Format)
}
