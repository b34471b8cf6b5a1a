package format_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format"
)

func words(values ...uint32) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return data
}

// matVariable is a MAT element for a variable named M, whose content is said to be so many bytes longer than it is.
func matVariable(class, rows, cols uint32, content []byte, excess uint32) []byte {
	body := slices.Concat(words(6, 8, class, 0, 5, 8, rows, cols, 1<<16|1, 'M'), content)
	return append(words(14, uint32(len(body))+excess), body...)
}

func matFile(variable []byte, compress bool) []byte {
	if compress {
		var packed bytes.Buffer
		w := zlib.NewWriter(&packed)
		w.Write(variable)
		w.Close()
		variable = append(words(15, uint32(packed.Len())), packed.Bytes()...)
	}
	return append([]byte(strings.Repeat(" ", 124)+"\x00\x01IM"), variable...)
}

func TestLyingHeadersAreRefusedBeforeAllocating(t *testing.T) {
	npy := func(shape string) []byte {
		header := "{'descr': '<f8', 'fortran_order': False, 'shape': " + shape + ", }\n"
		return slices.Concat([]byte("\x93NUMPY\x02\x00"), words(uint32(len(header))), []byte(header), make([]byte, 64))
	}
	var npz bytes.Buffer
	archive := zip.NewWriter(&npz)
	member, _ := archive.CreateRaw(&zip.FileHeader{Name: "M.npy", Method: zip.Deflate, CompressedSize64: 4, UncompressedSize64: 400 << 20})
	member.Write([]byte("data"))
	archive.Close()
	nested := matVariable(6, 0, 0, nil, 0)
	for range 40 {
		nested = matVariable(1, 1, 1, nested, 0)
	}
	cdump := fixture(t, "cdump")
	copy(cdump[28:], "\x7f\xff\xff\xff") // the number of release locations

	const market = "%%MatrixMarket matrix "
	for name, c := range map[string]struct {
		data []byte
		kind error
	}{
		"npy shape":       {npy("(100000, 100000)"), dataset.ErrMalformed},
		"npy overflow":    {npy("(4294967296, 4294967296)"), dataset.ErrMalformed},
		"npy header":      {[]byte("\x93NUMPY\x02\x00\xff\xff\xff\xff{"), dataset.ErrTooLarge},
		"npz size":        {npz.Bytes(), dataset.ErrMalformed},
		"MAT shape":       {matFile(matVariable(6, 40000, 40000, words(9, 8, 0, 0), 0), false), dataset.ErrMalformed},
		"MAT compressed":  {matFile(matVariable(6, 5000, 10000, words(9, 400e6), 400e6), true), dataset.ErrMalformed},
		"MAT cells":       {matFile(matVariable(1, 40000, 40000, nil, 0), true), dataset.ErrMalformed},
		"MAT sparse":      {matFile(matVariable(5, 2e9, 1, words(5, 0, 5, 8, 0, 0, 9, 0), 0), false), dataset.ErrTooLarge},
		"MAT nesting":     {matFile(nested, true), dataset.ErrTooLarge},
		"mtx entries":     {[]byte(market + "coordinate real general\n9 9 1000000000\n1 1 1\n"), dataset.ErrMalformed},
		"mtx shape":       {[]byte(market + "array real general\n40000 40000\n1\n"), dataset.ErrMalformed},
		"cdump locations": {cdump, dataset.ErrMalformed},
		"ragged text":     {[]byte(strings.Repeat("1,", 20_000) + "1\n" + strings.Repeat("1,1\n", 20_000)), dataset.ErrMalformed},
		"endless line":    {[]byte(strings.Repeat("1,", 2<<20)), dataset.ErrTooLarge},
	} {
		path := save(t, c.data)
		var err error
		if used := allocated(func() { _, err = format.ReadArray(t.Context(), path) }); !errors.Is(err, c.kind) || used > 16<<20 {
			t.Errorf("%s: %d MiB were allocated, and the error is %v", name, used>>20, err)
		}
	}
}

func TestAGzipBombIsCountedNotStored(t *testing.T) {
	if build, ok := debug.ReadBuildInfo(); ok && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("unpacking half a gigabyte is slow under the race detector")
	}
	var member bytes.Buffer
	w := gzip.NewWriter(&member)
	w.Write(bytes.Repeat([]byte("0,"), 2<<20))
	w.Close()
	path := save(t, bytes.Repeat(member.Bytes(), 1000))
	var err error
	if used := allocated(func() { _, err = format.ReadArray(t.Context(), path) }); !errors.Is(err, dataset.ErrTooLarge) || used > 200<<20 {
		t.Errorf("%d MiB were allocated, and the error is %v", used>>20, err)
	}
}

func allocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}
