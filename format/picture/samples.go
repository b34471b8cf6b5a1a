package picture

import (
	"cmp"
	"encoding/binary"
	"image"
	"image/color"
	"math"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/parallel"
)

// rowsPerTask is how many rows a thread converts at a time.
const rowsPerTask = 32

func eachRow(height int, convert func(y int)) {
	parallel.Ranges(height, rowsPerTask, func(_, from, to int) {
		for y := from; y < to; y++ {
			convert(y)
		}
	})
}

// sampleSize returns the bytes in which a sample is written.
func sampleSize(depth dataset.Depth) int { return cmp.Or(int(depth)/8, 4) }

// unpack fills dst from big-endian samples of 8 or 16 bits that lie step bytes apart.
func unpack(dst []float32, src []byte, step int, depth dataset.Depth) {
	if depth == dataset.Depth8 {
		for i := range dst {
			dst[i] = float32(src[i*step]) / math.MaxUint8
		}
		return
	}
	for i := range dst {
		dst[i] = float32(binary.BigEndian.Uint16(src[i*step:])) / math.MaxUint16
	}
}

// word reads an unsigned number of 1, 2, 4 or 8 bytes.
func word(src []byte, bytes int, order binary.ByteOrder) uint64 {
	switch bytes {
	case 1:
		return uint64(src[0])
	case 2:
		return uint64(order.Uint16(src))
	case 4:
		return uint64(order.Uint32(src))
	}
	return order.Uint64(src)
}

// quantise rounds v in [0, 1] to a whole number up to full. NaN gives 0.
func quantise(v, full float32) uint16 {
	switch {
	case v >= 1:
		return uint16(full)
	case v > 0:
		return uint16(v*full + 0.5)
	}
	return 0
}

// interleave returns the channels' samples pixel by pixel, at the given depth.
func interleave(channels [][]float32, width int, depth dataset.Depth, order binary.ByteOrder) []byte {
	size := sampleSize(depth)
	step := size * len(channels)
	packed := make([]byte, len(channels[0])*step)
	eachRow(len(channels[0])/width, func(y int) {
		for c, channel := range channels {
			dst := packed[y*width*step+c*size:]
			for x, v := range channel[y*width:][:width] {
				switch depth {
				case dataset.Depth8:
					dst[x*step] = byte(quantise(v, math.MaxUint8))
				case dataset.Depth16:
					order.PutUint16(dst[x*step:], quantise(v, math.MaxUint16))
				default:
					order.PutUint32(dst[x*step:], math.Float32bits(v))
				}
			}
		}
	})
	return packed
}

// Image returns the picture in 8 bits, clipped to [0, 1], for the standard library's image packages.
func Image(p *dataset.Picture) image.Image {
	bounds := image.Rect(0, 0, p.Width, p.Height)
	if len(p.Planes) == 1 && p.Alpha == nil {
		return &image.Gray{Pix: interleave(p.Planes, p.Width, dataset.Depth8, nil), Stride: p.Width, Rect: bounds}
	}
	channels := make([][]float32, 4)
	for c := range channels {
		channels[c] = p.Planes[c%len(p.Planes)]
	}
	if p.Alpha != nil {
		channels[3] = p.Alpha
		return &image.NRGBA{Pix: interleave(channels, p.Width, dataset.Depth8, nil), Stride: 4 * p.Width, Rect: bounds}
	}
	pixels := interleave(channels, p.Width, dataset.Depth8, nil)
	for i := 3; i < len(pixels); i += 4 {
		pixels[i] = math.MaxUint8
	}
	return &image.RGBA{Pix: pixels, Stride: 4 * p.Width, Rect: bounds}
}

// fromImage converts what a library decoded. With grey set, its colours are known to be equal.
func fromImage(decoded image.Image, grey bool) *dataset.Picture {
	width, height := decoded.Bounds().Dx(), decoded.Bounds().Dy()
	split := func(pixels []byte, stride int, depth dataset.Depth, stored int, kept ...int) *dataset.Picture {
		p, size := dataset.NewPicture(width, height, len(kept), depth), sampleSize(depth)
		channels := p.Channels()
		eachRow(height, func(y int) {
			for c, from := range kept {
				unpack(channels[c][y*width:][:width], pixels[y*stride+from*size:], stored*size, depth)
			}
		})
		return p
	}
	opaque, translucent := []int{0, 1, 2}, []int{0, 1, 2, 3}
	if grey {
		opaque, translucent = []int{0}, []int{0, 3}
	}
	switch m := decoded.(type) {
	case *image.Gray:
		return split(m.Pix, m.Stride, dataset.Depth8, 1, 0)
	case *image.Gray16:
		return split(m.Pix, m.Stride, dataset.Depth16, 1, 0)
	case *image.RGBA: // The decoders choose this type and the next for files without alpha.
		return split(m.Pix, m.Stride, dataset.Depth8, 4, opaque...)
	case *image.RGBA64:
		return split(m.Pix, m.Stride, dataset.Depth16, 4, opaque...)
	case *image.NRGBA:
		return split(m.Pix, m.Stride, dataset.Depth8, 4, translucent...)
	case *image.NRGBA64:
		return split(m.Pix, m.Stride, dataset.Depth16, 4, translucent...)
	case *image.YCbCr:
		return fromYCbCr(m)
	}
	// Palettes and inks remain. They count as grey, or as opaque, if all their pixels are.
	plain := image.NewNRGBA(image.Rect(0, 0, width, height))
	grey = true
	for y := range height {
		for x := range width {
			c := color.NRGBAModel.Convert(decoded.At(x, y)).(color.NRGBA)
			grey = grey && c.R == c.G && c.G == c.B
			plain.SetNRGBA(x, y, c)
		}
	}
	p := fromImage(plain, grey)
	if plain.Opaque() {
		p.Alpha = nil
	}
	return p
}
