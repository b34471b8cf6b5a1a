// Package picture reads and writes PNG, JPEG and TIFF files.
//
// Pictures are grey or colour, with or without alpha, of 8 or 16 bits. TIFF also holds floating-point
// samples and stacks of pages. A picture is turned upright by its orientation tag, and keeps its [dataset.Metadata].
// Errors are of the kinds that package dataset names.
package picture

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/retrodict/retrodict/dataset"
)

// Limits on what is read. A header that claims more is refused before any memory is taken.
const (
	// MaxPixels limits one page.
	MaxPixels = 1 << 28
	// MaxSamples limits a whole file.
	MaxSamples = 1 << 31
)

func malformed(format string, args ...any) error {
	return dataset.Malformed("damaged picture: %s; copy or export the file again", fmt.Sprintf(format, args...))
}

var unsupported = dataset.Unsupported

func section(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

// Format is a kind of picture file.
type Format int

// The formats.
const (
	PNG Format = iota
	JPEG
	TIFF
)

func (f Format) String() string { return [...]string{"PNG", "JPEG", "TIFF"}[f] }

// FormatOf returns the format that a file name's extension stands for, if it stands for one.
func FormatOf(name string) (format Format, ok bool) {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".png":
		return PNG, true
	case ".jpg", ".jpeg":
		return JPEG, true
	case ".tif", ".tiff":
		return TIFF, true
	}
	return 0, false
}

// Sniff returns the format that a file's first four bytes announce, if they announce one.
func Sniff(head []byte) (format Format, ok bool) {
	switch {
	case bytes.HasPrefix(head, []byte(pngSignature[:4])):
		return PNG, true
	case bytes.HasPrefix(head, []byte("\xff\xd8\xff")):
		return JPEG, true
	}
	_, _, ok = tiffFlavour(head)
	return TIFF, ok
}

// Foreign returns an error that names the format, if a file's first 256 bytes are those of a picture that cannot be read.
func Foreign(head []byte) error {
	has := func(at int, magic string) bool { return len(head) >= at && bytes.HasPrefix(head[at:], []byte(magic)) }
	var name string
	switch {
	case has(0, "RIFF") && has(8, "WEBP"):
		name = "WebP"
	case has(0, "BM") && has(15, "\x00\x00\x00"):
		name = "BMP"
	case has(0, "GIF87a"), has(0, "GIF89a"):
		name = "GIF"
	case has(4, "ftypavi"):
		name = "AVIF"
	case has(4, "ftyphei"), has(4, "ftypmif1"):
		name = "HEIC"
	case has(0, "\xff\x0a"), has(4, "JXL \r\n"):
		name = "JPEG XL"
	case has(0, "\xff\x4f\xff\x51"), has(4, "jP  \r\n"):
		name = "JPEG 2000"
	case has(128, "DICM\x02\x00"):
		name = "DICOM"
	case has(0, "SIMPLE  = "):
		name = "FITS"
	default:
		return nil
	}
	return unsupported("this picture is in the %s format, which is not read; convert it to PNG or TIFF", name)
}

// Read reads a file that holds one picture. Its content decides the format, not its name.
func Read(path string) (*dataset.Picture, error) {
	pages, err := ReadStack(path)
	if err != nil {
		return nil, err
	}
	if len(pages) > 1 {
		return nil, fmt.Errorf("%s holds %d pages, and one picture is needed: save the page as a file of its own", path, len(pages))
	}
	return pages[0], nil
}

// ReadStack reads all pages of a file. PNG and JPEG have one.
func ReadStack(path string) ([]*dataset.Picture, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	pages, err := Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return pages, nil
}

// Decode returns the pages in a file's bytes; there is at least one. Thumbnails are left out.
func Decode(data []byte) ([]*dataset.Picture, error) {
	format, ok := Sniff(data)
	if !ok {
		return nil, cmp.Or(Foreign(data), unsupported("this is no PNG, JPEG or TIFF picture: convert it to one of those"))
	}
	if format == TIFF {
		return decodeTIFF(data)
	}
	decode := decodePNG
	if format == JPEG {
		decode = decodeJPEG
	}
	page, err := decode(data)
	if err != nil {
		return nil, err
	}
	return []*dataset.Picture{page}, nil
}

// Encode writes pages at their own depth, as far as the format allows: PNG stores [dataset.DepthFloat] in 16 bits, and
// JPEG has 8 bits and no alpha. Whole numbers are rounded and clipped to [0, 1]. Only TIFF takes several pages.
func Encode(w io.Writer, format Format, pages ...*dataset.Picture) error {
	if len(pages) == 0 {
		return errors.New("there is no picture to write")
	}
	for _, page := range pages {
		if err := page.Check(); err != nil {
			return err
		}
	}
	switch {
	case format == TIFF:
		return encodeTIFF(w, pages)
	case len(pages) > 1:
		return fmt.Errorf("a %v file holds one picture, not %d: write a TIFF", format, len(pages))
	case format == JPEG:
		return encodeJPEG(w, pages[0])
	}
	return encodePNG(w, pages[0])
}

// checkSize refuses a page that is too large, or larger than its file can hold at the format's best compression.
func checkSize(width, height, mostInFile int) error {
	switch {
	case width < 1 || height < 1:
		return malformed("the header gives a size of %d × %d pixels", width, height)
	case width > MaxPixels/height:
		return dataset.TooLarge("the header claims %d × %d pixels, and the limit is %d megapixels: crop or shrink the picture",
			width, height, MaxPixels/1_000_000)
	case width*height > mostInFile:
		return malformed("the header claims %d × %d pixels, more than a file of this size can hold", width, height)
	}
	return nil
}
