package picture

import (
	"bytes"
	"encoding/binary"
	"maps"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/retrodict/retrodict/dataset"
)

const tagModel, tagExposure = 272, 33434

func ascii(s string) tag { return tag{kind: 2, values: []byte(s + "\x00")} }

// taggedPicture asks for a quarter turn, and has 300 by 150 pixels to the inch.
func taggedPicture(order binary.ByteOrder, profileLength int) *dataset.Picture {
	p, l := randomPicture(5, 3, 3, dataset.Depth8), tiffLayout{order, 4}
	e := exif{order, tagSet{tagModel: ascii("Model 7"), tagDescription: ascii("ImageJ=1.54\nunit=inch"), tagOrientation: l.numbers(typeShort, 6),
		tagEXIF: {inner: tagSet{tagExposure: l.numbers(typeRational, 1, 250)}}}}
	e.setResolution(300, 150, 1, perInch)
	p.Metadata = dataset.Metadata{EXIF: e.block(), Profile: make([]byte, profileLength)}
	copy(p.Metadata.Profile[16:], "RGB ")
	return p
}

func TestMetadataPassesBetweenAllFormats(t *testing.T) {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		original := taggedPicture(order, 2*segmentRoom+1)
		for _, from := range []Format{PNG, JPEG, TIFF} {
			for _, to := range []Format{PNG, JPEG, TIFF} {
				got := decoded(t, encoded(t, to, decoded(t, encoded(t, from, original))[0]))[0]
				e, want := parseEXIF(got.Metadata.EXIF), parseEXIF(original.Metadata.EXIF)
				if x, y, _ := e.pixelsPerMetre(); got.Width != 3 || math.Round(x*0.0254) != 150 || math.Round(y*0.0254) != 300 {
					t.Errorf("%v to %v: %d pixels wide, with %g by %g to the metre", from, to, got.Width, x, y)
				}
				for _, number := range []int{tagModel, tagDescription, tagEXIF} {
					if !reflect.DeepEqual(e.tags[number], want.tags[number]) {
						t.Errorf("%v to %v: tag %d is %v", from, to, number, e.tags[number])
					}
				}
				if !bytes.Equal(got.Metadata.Profile, original.Metadata.Profile) {
					t.Errorf("%v to %v: the profile changed", from, to)
				}
			}
		}
	}
}

func TestJPEGDropsOnlyTheTagsThatCannotFit(t *testing.T) {
	p := taggedPicture(binary.LittleEndian, 100)
	e := parseEXIF(p.Metadata.EXIF)
	e.tags[tagDescription] = ascii(string(make([]byte, segmentRoom)))
	p.Metadata.EXIF = e.block()
	if tags := parseEXIF(decoded(t, encoded(t, JPEG, p))[0].Metadata.EXIF).tags; tags[tagDescription].values != nil || tags[tagModel].values == nil {
		t.Errorf("the tags are %v", slices.Sorted(maps.Keys(tags)))
	}
}

// handmadeTIFF is one row of two pixels, with the given tags in place of those for 8 bits of grey.
func handmadeTIFF(l tiffLayout, tags tagSet, samples []byte) []byte {
	head := l.header()
	directory := func(strip int) []byte {
		all := l.withPage(tagSet{}, dataset.NewPicture(2, 1, 1, dataset.Depth8), strip, len(samples))
		maps.Copy(all, tags)
		return l.directory(all, len(head), 0)
	}
	return slices.Concat(head, directory(len(head)+len(directory(0))), samples)
}

func TestStackHoldsTheStoredNumbers(t *testing.T) {
	for _, l := range []tiffLayout{{binary.LittleEndian, 4}, {binary.BigEndian, 8}} {
		short := func(values ...int) tag { return l.numbers(typeShort, values...) }
		for name, c := range map[string]struct {
			tags    tagSet
			samples []byte
			want    []float64
		}{
			"min-is-white":  {tagSet{tagPhotometric: short(whiteIsZero)}, []byte{1, 200}, []float64{1, 200}},
			"lookup table":  {tagSet{tagPhotometric: short(palette), tagColourMap: short(make([]int, 768)...)}, []byte{1, 200}, []float64{1, 200}},
			"turned":        {tagSet{tagOrientation: short(2)}, []byte{1, 200}, []float64{1, 200}},
			"lowest first":  {tagSet{tagFillOrder: short(2)}, []byte{0x80, 0x03}, []float64{1, 192}},
			"twelve bits":   {tagSet{tagBitsPerSample: short(12)}, []byte{0xab, 0xc0, 0x01}, []float64{0xabc, 1}},
			"one directory": {tagSet{tagDescription: ascii("ImageJ=1.54\nimages=3\nslices=3\n")}, []byte{1, 2, 3, 4, 5, 6}, []float64{1, 2, 3, 4, 5, 6}},
			"float64": {tagSet{tagBitsPerSample: short(64), tagSampleFormat: short(floating)},
				l.numbers(typeLong8, int(math.Float64bits(1e8+11)), 0).values, []float64{1e8 + 11, 0}},
		} {
			stack, err := OpenStack(section(handmadeTIFF(l, c.tags, c.samples)))
			if err != nil {
				t.Fatal(name, err)
			}
			if array, err := stack.Read(t.Context(), ""); err != nil || !slices.Equal(array.Data, c.want) {
				t.Errorf("%s: got %v, %v", name, array, err)
			}
		}
		if _, err := OpenStack(section(handmadeTIFF(l, tagSet{tagDescription: ascii("ImageJ=1.54\nimages=3\n")}, []byte{1, 2, 3, 4}))); err == nil {
			t.Error("a stack that is cut short was read")
		}
	}
}
