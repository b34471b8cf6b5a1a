package picture

import (
	"bytes"
	"errors"
	"image"
	"image/jpeg"
	"io"
	"slices"

	"github.com/retrodict/retrodict/dataset"
)

const (
	jpegQuality = 95
	// jpegPixelsPerByte follows from each block of 8 × 8 pixels taking at least one bit.
	jpegPixelsPerByte = 512
)

func decodeJPEG(data []byte) (*dataset.Picture, error) {
	header, err := jpeg.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, jpegError(err)
	}
	if err := checkSize(header.Width, header.Height, len(data)*jpegPixelsPerByte); err != nil {
		return nil, err
	}
	decoded, err := jpeg.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, jpegError(err)
	}
	return describeJPEG(fromImage(decoded, false), data), nil
}

func jpegError(err error) error {
	if _, ok := errors.AsType[jpeg.UnsupportedError](err); ok {
		return unsupported("%v: convert the picture to PNG or TIFF", err)
	}
	return malformed("%v", err)
}

func encodeJPEG(w io.Writer, p *dataset.Picture) error {
	opaque := *p
	opaque.Alpha = nil
	var plain bytes.Buffer
	if err := jpeg.Encode(&plain, Image(&opaque), &jpeg.Options{Quality: jpegQuality}); err != nil {
		return err
	}
	_, err := w.Write(slices.Insert(plain.Bytes(), 2, jpegSegments(p.Metadata)...))
	return err
}

// fromYCbCr converts to colour as JFIF defines it. Subsampled chroma is interpolated between the centres of its
// samples, because repeating it would leave blocks for a deblurring to sharpen.
func fromYCbCr(m *image.YCbCr) *dataset.Picture {
	width, height := m.Rect.Dx(), m.Rect.Dy()
	// The chroma offset of pixel 4 tells the subsampling, which is 1, 2 or 4 each way.
	columns, rows := chromaTaps(width, 4/m.COffset(4, 0)), chromaTaps(height, 4*m.CStride/m.COffset(0, 4))
	p := dataset.NewPicture(width, height, 3, dataset.Depth8)
	eachRow(height, func(y int) {
		above, below, down := rows[y].before*m.CStride, rows[y].after*m.CStride, rows[y].share
		chroma := func(plane []byte, t tap) float32 {
			left := float32(plane[above+t.before])*(1-down) + float32(plane[below+t.before])*down
			right := float32(plane[above+t.after])*(1-down) + float32(plane[below+t.after])*down
			return left + (right-left)*t.share - 128
		}
		for x, t := range columns {
			luma, blue, red := float32(m.Y[y*m.YStride+x]), chroma(m.Cb, t), chroma(m.Cr, t)
			for c, v := range [3]float32{luma + 1.402*red, luma - 0.344136*blue - 0.714136*red, luma + 1.772*blue} {
				p.Planes[c][y*width+x] = float32(quantise(v*(1.0/255), 255)) / 255
			}
		}
	})
	return p
}

// tap says that a pixel lies a share of the way from one chroma sample to the next.
type tap struct {
	before, after int
	share         float32
}

func chromaTaps(pixels, subsampling int) []tap {
	taps, last := make([]tap, pixels), (pixels-1)/subsampling
	for i := range taps {
		at := max(0, (float32(i)+0.5)/float32(subsampling)-0.5)
		taps[i] = tap{int(at), min(int(at)+1, last), at - float32(int(at))}
	}
	return taps
}
