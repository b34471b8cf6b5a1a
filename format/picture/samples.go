package picture

import (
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

// number is a kind of stored sample. The kinds are those of TIFF's SampleFormat.
type number struct{ kind, bytes int }

const (
	unsigned = 1 + iota
	signed
	floating
)

func numberOf(depth dataset.Depth) number {
	if depth == dataset.DepthFloat {
		return number{floating, 4}
	}
	return number{unsigned, int(depth) / 8}
}

func (n number) depth() dataset.Depth {
	if n.kind == unsigned && n.bytes <= 2 {
		return dataset.Depth(8 * n.bytes)
	}
	return dataset.DepthFloat
}

// unpack fills dst from samples that lie step bytes apart.
func (n number) unpack(dst []float32, src []byte, step int, order binary.ByteOrder) {
	switch n {
	case number{unsigned, 1}:
		for i := range dst {
			dst[i] = float32(src[i*step]) / math.MaxUint8
		}
	case number{unsigned, 2}:
		high := 0
		if order == binary.LittleEndian {
			high = 1
		}
		for i := range dst {
			dst[i] = float32(uint16(src[i*step+high])<<8|uint16(src[i*step+1-high])) / math.MaxUint16
		}
	case number{floating, 4}:
		for i := range dst {
			dst[i] = math.Float32frombits(order.Uint32(src[i*step:]))
		}
	case number{floating, 8}:
		for i := range dst {
			dst[i] = float32(math.Float64frombits(order.Uint64(src[i*step:])))
		}
	default:
		spare := 0
		if n.kind == signed {
			spare = 64 - 8*n.bytes
		}
		for i := range dst {
			dst[i] = float32(int64(word(src[i*step:], n.bytes, order)) << spare >> spare)
		}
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
	size := numberOf(depth).bytes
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
		p, n := dataset.NewPicture(width, height, len(kept), depth), numberOf(depth)
		channels := p.Channels()
		eachRow(height, func(y int) {
			for c, from := range kept {
				n.unpack(channels[c][y*width:][:width], pixels[y*stride+from*n.bytes:], stored*n.bytes, binary.BigEndian)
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
