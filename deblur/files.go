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
	"github.com/retrodict/retrodict/internal/order"
)

// ReadPicture reads a PNG, JPEG or TIFF file, or FILE[:NAME] of any array of the shape (height, width)
// or (height, width, 1 to 4). Arrays of uint8 and uint16 count as pictures of 8 and 16 bits.
func ReadPicture(ctx context.Context, spec string) (*dataset.Picture, error) {
	path, name := format.Split(spec)
	file, err := format.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if file.IsPicture() && name == "" {
		return file.Picture(ctx)
	}
	array, err := file.Array(ctx, name)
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
// no floats, so for them a picture of floats is scaled as by [ForFile].
func Write(w io.Writer, name string, p *dataset.Picture) error {
	if err := p.Check(); err != nil {
		return err
	}
	if !Writable(name) {
		return fmt.Errorf("%s has no known extension; use .png, .jpg, .tif or .npy", name)
	}
	if kind, ok := picture.FormatOf(name); ok {
		p, _ = ForFile(name, p, p)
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

// ForFile fits a picture of floats to a PNG or JPEG file of the given name, and says in a warning what that changes.
// If the original that it was made from lies between 0 and 1, those stay black and white. Otherwise it is scaled so
// that nothing is clipped. Other pictures, and those for other files, come back as they are.
func ForFile(name string, p, original *dataset.Picture) (fitted *dataset.Picture, warning string) {
	kind, ok := picture.FormatOf(name)
	if !ok || kind == picture.TIFF || p.Depth != dataset.DepthFloat {
		return p, ""
	}
	const advice = "write .tif or .npy to keep the values"
	black, white := extent(p)
	if low, high := extent(original); low == 0 && high <= 1 && White(original) == 1 || black == white {
		if black < 0 || white > 1 {
			warning = fmt.Sprintf("%v holds only 0 to 1, so values from %.4g to %.4g were clipped to that; %s", kind, black, white, advice)
		}
		return p, warning
	}
	fitted = dataset.NewPicture(p.Width, p.Height, len(p.Planes), p.Depth)
	fitted.Alpha, fitted.Metadata = p.Alpha, p.Metadata
	for c, plane := range p.Planes {
		for i, v := range plane {
			fitted.Planes[c][i] = (v - black) / (white - black)
		}
	}
	return fitted, fmt.Sprintf("%v holds no floats, so the picture was scaled: black is %.6g and white is %.6g; %s", kind, black, white, advice)
}

// extent returns the narrowest range that holds 0 and all finite samples.
func extent(p *dataset.Picture) (low, high float32) {
	for _, plane := range p.Planes {
		for _, v := range plane {
			if v*0 == 0 {
				low, high = min(low, v), max(high, v)
			}
		}
	}
	return low, high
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
			bright = max(bright, order.OfSorted(sorted, 0.999))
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
	scaled.Alpha, scaled.Metadata = p.Alpha, p.Metadata
	for c, channel := range p.Planes {
		vec.Scale(scaled.Planes[c], 1/white, channel)
	}
	return scaled
}
