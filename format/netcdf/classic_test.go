package netcdf

import (
	"bytes"
	"io"
	"os"
	"testing"
)

func section(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

func classicSamples(t testing.TB) (samples [][]byte) {
	for _, name := range []string{"classic.nc", "records2.nc", "records5.nc"} {
		data, err := os.ReadFile("../testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		samples = append(samples, data)
	}
	return samples
}

func TestOnlyAWholeClassicFilePasses(t *testing.T) {
	for i, data := range classicSamples(t) {
		if err := checkClassic(section(data)); err != nil {
			t.Errorf("sample %d: %v", i, err)
		}
		for length := range len(data) - 3 { // the last three bytes may be padding
			if checkClassic(section(data[:length])) == nil {
				t.Fatalf("sample %d passes with %d of its %d bytes", i, length, len(data))
			}
		}
	}
}

func TestReadingFromMemory(t *testing.T) {
	if err := Available(); err != nil {
		t.Skip(err)
	}
	for i, data := range classicSamples(t) {
		file, err := Open(t.Context(), "", section(data))
		if err != nil {
			t.Fatalf("sample %d: %v", i, err)
		}
		if y, err := file.Read(t.Context(), "y"); err != nil || y.Data[2] != 2 {
			t.Errorf("sample %d: %v, %v", i, y, err)
		}
		file.Close()
	}
}

func FuzzClassicHeader(f *testing.F) {
	for _, data := range classicSamples(f) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if checkClassic(section(data)) == nil && checkClassic(section(append(data[:len(data):len(data)], 0))) != nil {
			t.Error("a longer file is taken as cut short")
		}
	})
}
