package picture

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/parallel"
)

func decodeTIFF(data []byte) ([]*dataset.Picture, error) {
	pages, err := tiffPages(section(data))
	if err != nil {
		return nil, err
	}
	samples := 0
	for _, page := range pages {
		if samples += page.width * page.height * page.samples; samples > MaxSamples {
			return nil, dataset.TooLarge("the pages hold more than the limit of %d samples: split the stack", MaxSamples)
		}
	}
	pictures, failures := make([]*dataset.Picture, len(pages)), make([]error, len(pages))
	parallel.For(len(pages), func(_, i int) {
		p, err := pages[i].decode()
		if err != nil {
			failures[i] = fmt.Errorf("page %d: %w", i+1, err)
			return
		}
		if len(pages) > 1 { // a description is of the whole stack
			pictures[i] = upright(p, pages[i].value(tagOrientation, 1))
			return
		}
		p.Metadata.Profile = bytes.Clone(pages[i].bytes(tagProfile, maxMetadata))
		pictures[i] = describe(p, exifOf(pages[i].directory))
	})
	if err := cmp.Or(failures...); err != nil {
		return nil, err
	}
	return pictures, nil
}

// decode returns the page as it is meant to look.
func (p tiffPage) decode() (*dataset.Picture, error) {
	stored, err := p.sampleType()
	if err != nil {
		return nil, err
	}
	photometric, channels := p.value(tagPhotometric, blackIsZero), 1
	switch {
	case photometric == palette && p.samples == 1 && (stored == dataset.Uint8 || stored == dataset.Uint16):
		return p.decodePalette()
	case photometric > rgb:
		return nil, unsupported("the colours are in a space such as CMYK, YCbCr or Lab (number %d): save the picture as a grey or RGB TIFF", photometric)
	case photometric == rgb:
		channels = 3
	}
	if p.samples < channels {
		return nil, malformed("an RGB page has %d samples a pixel", p.samples)
	}
	extra := p.value(tagExtraSamples, straightAlpha)
	if p.samples > channels && (extra == premultipliedAlpha || extra == straightAlpha || p.samples == 4 && channels == 3) {
		channels++
	} else if p.samples > channels {
		return nil, unsupported("a pixel has %d samples of unknown meaning: save the picture as grey or RGB, or as one page a channel", p.samples)
	}
	depth, white := dataset.DepthFloat, float32(1)
	if stored == dataset.Uint8 || stored == dataset.Uint16 {
		depth, white = dataset.Depth(8*stored.Size()), float32(int(1)<<p.bits-1)
	}
	picture := dataset.NewPicture(p.width, p.height, channels, depth)
	planes := picture.Channels()
	err = p.readRows(0, p.height, func(sample, x, y int, numbers []float64, step int) {
		for i, at := 0, y*p.width+x; i < len(numbers) && sample < channels; i, at = i+step, at+1 {
			planes[sample][at] = float32(numbers[i]) / white
		}
	})
	for _, plane := range picture.Planes {
		if extra == premultipliedAlpha {
			for i, alpha := range picture.Alpha {
				if alpha > 0 {
					plane[i] /= alpha
				}
			}
		}
		if photometric == whiteIsZero && depth != dataset.DepthFloat {
			for i, v := range plane {
				plane[i] = 1 - v
			}
		}
	}
	return picture, err
}

// decodePalette looks up the colours. The picture is grey if all those in the table are.
func (p tiffPage) decodePalette() (*dataset.Picture, error) {
	size := 1 << p.bits
	table := p.list(tagColourMap, 3*size)
	if len(table) < 3*size {
		return nil, malformed("the colour table has %d entries, and %d are needed", len(table), 3*size)
	}
	channels, depth, spare := 1, dataset.Depth8, 8
	for i := range size {
		if table[i] != table[size+i] || table[i] != table[2*size+i] {
			channels = 3
		}
	}
	if p.bits > 8 {
		depth, spare = dataset.Depth16, 0
	}
	picture := dataset.NewPicture(p.width, p.height, channels, depth)
	return picture, p.readRows(0, p.height, func(_, x, y int, numbers []float64, _ int) {
		for c, plane := range picture.Planes {
			for i, index := range numbers {
				plane[y*p.width+x+i] = float32(table[c*size+int(index)]>>spare) / depth.FullScale()
			}
		}
	})
}
