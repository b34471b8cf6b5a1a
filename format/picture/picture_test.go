package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"golang.org/x/image/tiff"

	"github.com/retrodict/retrodict/dataset"
)

func randomPicture(width, height, channels int, depth dataset.Depth) *dataset.Picture {
	p, rng := dataset.NewPicture(width, height, channels, depth), rand.New(rand.NewPCG(1, uint64(width)))
	for _, channel := range p.Channels() {
		for i := range channel {
			if channel[i] = float32(rng.NormFloat64()); depth != dataset.DepthFloat {
				channel[i] = float32(rng.IntN(1<<depth)) / depth.FullScale()
			}
		}
	}
	return p
}

func encoded(t testing.TB, format Format, pages ...*dataset.Picture) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := Encode(&file, format, pages...); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func decoded(t testing.TB, file []byte) []*dataset.Picture {
	t.Helper()
	pages, err := Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	return pages
}

func TestLosslessFormatsKeepEverySampleOnAnyThreads(t *testing.T) {
	var stack []*dataset.Picture
	for channels := 1; channels <= 4; channels++ {
		for _, depth := range []dataset.Depth{dataset.Depth8, dataset.Depth16, dataset.DepthFloat} {
			p := randomPicture(7, 35, channels, depth)
			stack = append(stack, p)
			if depth != dataset.DepthFloat && !reflect.DeepEqual(decoded(t, encoded(t, PNG, p))[0], p) {
				t.Errorf("a %v PNG of %d channels changed", depth, channels)
			}
			if back, err := dataset.PictureOf(p.Array()); err != nil || !reflect.DeepEqual(back.Channels(), p.Channels()) {
				t.Errorf("an array of %d channels changed: %v", channels, err)
			}
		}
	}
	if !reflect.DeepEqual(decoded(t, encoded(t, TIFF, stack...)), stack) {
		t.Error("a TIFF stack changed")
	}
}

func TestWholeNumbersAreClipped(t *testing.T) {
	p := &dataset.Picture{Width: 4, Height: 1, Planes: [][]float32{{-1, 2, float32(math.NaN()), 0.2}}}
	if got := decoded(t, encoded(t, PNG, p))[0]; !slices.Equal(got.Planes[0], []float32{0, 1, 0, 0.2}) || got.Depth != dataset.Depth16 {
		t.Errorf("got %v", got)
	}
}

func TestTIFFAgreesWithTheLibrary(t *testing.T) {
	p := randomPicture(9, 5, 4, dataset.Depth8)
	theirs, err := tiff.Decode(bytes.NewReader(encoded(t, TIFF, p)))
	if err != nil || !reflect.DeepEqual(theirs, Image(p)) {
		t.Errorf("the library reads another picture: %v", err)
	}
	var file bytes.Buffer
	if err := tiff.Encode(&file, Image(p), &tiff.Options{Compression: tiff.Deflate}); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(decoded(t, file.Bytes())[0].Channels(), p.Channels()) {
		t.Error("the library's file is read as another picture")
	}
}

func TestGreyPaletteIsGrey(t *testing.T) {
	m := image.NewPaletted(image.Rect(0, 0, 2, 1), color.Palette{color.Gray{51}, color.Gray{255}})
	m.Pix[1] = 1
	var asPNG, asTIFF bytes.Buffer
	if err := errors.Join(png.Encode(&asPNG, m), tiff.Encode(&asTIFF, m, nil)); err != nil {
		t.Fatal(err)
	}
	for _, file := range [][]byte{asPNG.Bytes(), asTIFF.Bytes()} {
		if got := decoded(t, file)[0].Channels(); !reflect.DeepEqual(got, [][]float32{{0.2, 1}}) {
			t.Errorf("got %v", got)
		}
	}
}

func TestOrientations(t *testing.T) {
	stored := &dataset.Picture{Width: 3, Height: 2, Planes: [][]float32{{1, 2, 3, 4, 5, 6}}}
	for i, want := range []string{"3 [1 2 3 4 5 6]", "3 [3 2 1 6 5 4]", "3 [6 5 4 3 2 1]", "3 [4 5 6 1 2 3]",
		"2 [1 4 2 5 3 6]", "2 [4 1 5 2 6 3]", "2 [6 3 5 2 4 1]", "2 [3 6 2 5 1 4]"} {
		if p := upright(stored, i+1); fmt.Sprint(p.Width, p.Planes[0]) != want {
			t.Errorf("orientation %d gives %v, want %s", i+1, p, want)
		}
	}
}

// turnedJPEG is a smooth colour picture in a file whose EXIF asks for a quarter turn to the right.
func turnedJPEG(t testing.TB) (stored *dataset.Picture, file []byte) {
	stored = dataset.NewPicture(33, 17, 3, dataset.Depth8)
	for i := range stored.Planes[0] {
		stored.Planes[0][i], stored.Planes[1][i], stored.Planes[2][i] = float32(i%33)/40, float32(i/33)/30, 0.5
	}
	exif := "\xff\xe1\x00\x22Exif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	return stored, slices.Insert(encoded(t, JPEG, stored), 2, []byte(exif)...)
}

func TestJPEGIsTurnedUpright(t *testing.T) {
	stored, file := turnedJPEG(t)
	got, want := decoded(t, file)[0], upright(stored, 6)
	if got.Width != 17 || got.Height != 33 {
		t.Fatalf("the size is %d × %d", got.Width, got.Height)
	}
	for c, plane := range want.Planes {
		for i, v := range plane {
			if math.Abs(float64(got.Planes[c][i]-v)) > 0.03 {
				t.Fatalf("sample %d of plane %d is %g, want %g", i, c, got.Planes[c][i], v)
			}
		}
	}
}

func TestPredictorsAndPackBits(t *testing.T) {
	row := []byte{0, 255, 0, 2, 255, 255}
	if accumulate(row, 1, 2, binary.BigEndian); !slices.Equal(row, []byte{0, 255, 1, 1, 1, 0}) {
		t.Errorf("the sums are %v", row)
	}
	if got := unpackBits([]byte{0xfe, 7, 0x80, 1, 8, 9}, 5); !slices.Equal(got, []byte{7, 7, 7, 8, 9}) {
		t.Errorf("PackBits gives %v", got)
	}
}

func TestLyingFilesAreRefused(t *testing.T) {
	small := randomPicture(4, 4, 1, dataset.Depth8)
	pngOf := func(side uint32) []byte {
		header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, side), side)
		return append(appendChunk([]byte(pngSignature), "IHDR", append(header, 8, 0, 0, 0, 0)), encoded(t, PNG, small)[33:]...)
	}
	patched := func(file []byte, at int, with string) []byte { copy(file[at:], with); return file }
	jpegFile := encoded(t, JPEG, small)
	for name, c := range map[string]struct {
		file []byte
		want error
	}{
		"absurd PNG":    {pngOf(1_000_000), dataset.ErrTooLarge},
		"lying PNG":     {pngOf(10_000), dataset.ErrMalformed},
		"absurd JPEG":   {patched(jpegFile, bytes.Index(jpegFile, []byte("\xff\xc0"))+5, "\xf0\x00\xf0\x00"), dataset.ErrTooLarge},
		"absurd TIFF":   {patched(encoded(t, TIFF, small), 18, "\xff\xff\xff\x7f"), dataset.ErrTooLarge},
		"lying TIFF":    {patched(encoded(t, TIFF, small), 18, "\x00\x10"), dataset.ErrMalformed},
		"circular TIFF": {patched(encoded(t, TIFF, small), 130, "\x08"), dataset.ErrMalformed},
		"cut TIFF":      {encoded(t, TIFF, small)[:140], dataset.ErrMalformed},
		"text":          {[]byte("1,2,3"), dataset.ErrUnsupported},
	} {
		if _, err := Decode(c.file); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	_, turned := turnedJPEG(f)
	f.Add(turned)
	for _, format := range []Format{PNG, JPEG, TIFF} {
		f.Add(encoded(f, format, taggedPicture(binary.BigEndian, 300)))
	}
	f.Add(encoded(f, PNG, randomPicture(3, 2, 2, dataset.Depth16)))
	f.Add(encoded(f, TIFF, randomPicture(3, 2, 4, dataset.Depth8), randomPicture(2, 2, 1, dataset.DepthFloat)))
	f.Fuzz(func(t *testing.T, file []byte) {
		pages, _ := Decode(file)
		for _, page := range pages {
			if err := page.Check(); err != nil {
				t.Error(err)
			}
			if page.Width*page.Height < 1000 {
				decoded(t, encoded(t, Format(len(file)%3), page))
			}
		}
	})
}

func BenchmarkTwelveMegapixels(b *testing.B) {
	p := dataset.NewPicture(4000, 3000, 3, dataset.Depth8)
	for c, plane := range p.Planes {
		for i := range plane {
			plane[i] = float32(i%4000+c*(i/4000))/10000 + rand.Float32()/50
		}
	}
	for _, format := range []Format{PNG, JPEG, TIFF} {
		file := encoded(b, format, p)
		b.Run("write "+format.String(), func(b *testing.B) {
			for b.Loop() {
				encoded(b, format, p)
			}
		})
		b.Run("read "+format.String(), func(b *testing.B) {
			for b.Loop() {
				decoded(b, file)
			}
		})
	}
}
