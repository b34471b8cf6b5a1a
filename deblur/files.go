package deblur

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format"
	"github.com/retrodict/retrodict/format/npy"
	"github.com/retrodict/retrodict/format/picture"
	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/internal/ledger"
)

// ReadPicture reads a PNG, JPEG or TIFF file, or FILE[:NAME] of any array of the shape (height, width)
// or (height, width, 1 to 4). Arrays of uint8 and uint16 count as pictures of 8 and 16 bits.
func ReadPicture(ctx context.Context, spec string) (*dataset.Picture, error) {
	if _, ok := picture.FormatOf(spec); ok {
		if err := ledger.Input(ctx, spec); err != nil {
			return nil, err
		}
		return picture.Read(spec)
	}
	array, err := format.ReadArray(ctx, spec)
	if err != nil {
		return nil, err
	}
	p, err := dataset.PictureOf(array)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", spec, err)
	}
	p.Depth = map[dataset.Type]dataset.Depth{dataset.Uint8: dataset.Depth8, dataset.Uint16: dataset.Depth16}[array.Type]
	for _, channel := range p.Channels() {
		for i := range channel {
			channel[i] /= p.Depth.FullScale()
		}
	}
	return p, nil
}

// ReadKernel reads a kernel from anything that [ReadPicture] reads. Colours are added up, and what is
// transparent counts as black.
func ReadKernel(ctx context.Context, spec string) (*Kernel, error) {
	p, err := ReadPicture(ctx, spec)
	if err != nil {
		return nil, err
	}
	k := &Kernel{p.Width, p.Height, p.Planes[0]}
	for _, other := range p.Planes[1:] {
		vec.Add(k.Taps, k.Taps, other)
	}
	if p.Alpha != nil {
		vec.Mul(k.Taps, k.Taps, p.Alpha)
	}
	if _, err := k.plane(); err != nil {
		return nil, fmt.Errorf("%s: %w", spec, err)
	}
	return k, nil
}

// Writable reports whether [Write] knows the format that a file's name stands for.
func Writable(name string) bool {
	_, ok := picture.FormatOf(name)
	return ok || strings.EqualFold(filepath.Ext(name), ".npy")
}

// Write writes a picture in the format that the extension of name stands for. An npy file holds
// float32 in the counts of the picture's depth, such as 0 to 255, and is not clipped. PNG and JPEG hold
// no floats, so for them a picture of floats is scaled to run from 0 to [White].
func Write(w io.Writer, name string, p *dataset.Picture) error {
	if err := p.Check(); err != nil {
		return err
	}
	if !Writable(name) {
		return fmt.Errorf("%s has no known extension; use .png, .jpg, .tif or .npy", name)
	}
	if kind, ok := picture.FormatOf(name); ok {
		if kind != picture.TIFF {
			p = Scaled(p, White(p))
		}
		return picture.Encode(w, kind, p)
	}
	channels, shape := p.Channels(), []int{p.Height, p.Width}
	if len(channels) > 1 {
		shape = append(shape, len(channels))
	}
	samples, scale := make([]float32, len(channels)*len(channels[0])), p.Depth.FullScale()
	for c, channel := range channels {
		for i, v := range channel {
			samples[i*len(channels)+c] = scale * v
		}
	}
	return npy.Write(w, shape, samples)
}

// White returns the value that shows as white. It is 1, unless a picture of floats is plainly on
// another scale: then it is the value that one sample in a thousand exceeds.
func White(p *dataset.Picture) float32 {
	if p.Depth != dataset.DepthFloat {
		return 1
	}
	var bright float32
	for _, channel := range p.Planes {
		if sorted := sample(channel); len(sorted) > 0 {
			bright = max(bright, quantile(sorted, 0.999))
		}
	}
	if bright > 4 || bright > 0 && bright < 0.01 {
		return bright
	}
	return 1
}

// Scaled returns the picture with its colours divided by white. It may share memory with p.
func Scaled(p *dataset.Picture, white float32) *dataset.Picture {
	if white == 1 {
		return p
	}
	scaled := dataset.NewPicture(p.Width, p.Height, len(p.Planes), p.Depth)
	scaled.Alpha = p.Alpha
	for c, channel := range p.Planes {
		vec.Scale(scaled.Planes[c], 1/white, channel)
	}
	return scaled
}
