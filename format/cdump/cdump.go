// Package cdump reads HYSPLIT's binary concentration grids, packed or not.
package cdump

import (
	"context"
	"encoding/binary"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/internal/raw"
	"github.com/retrodict/retrodict/internal/cell"
)

// maxHeader is the longest record of the header, in bytes: room for 1,023 levels or pollutants.
const maxHeader = 1 << 12

// Recognise reports whether a file begins with the first record of a cdump: 32 bytes, between two copies of that length.
func Recognise(start []byte) bool {
	return len(start) >= 8 && string(start[:4]) == "\x00\x00\x00\x20" && (len(start) < 40 || string(start[36:40]) == "\x00\x00\x00\x20")
}

// record is the content of a Fortran record, as big-endian words of four bytes.
type record []byte

func (r record) int(word int) int { return int(int32(binary.BigEndian.Uint32(r[4*word:]))) }

func (r record) float(word int) float64 {
	return float64(math.Float32frombits(binary.BigEndian.Uint32(r[4*word:])))
}

// time reads year, month, day and hour from the first four words.
func (r record) time(minute int) time.Time {
	return time.Date(cell.FullYear(r.int(0)), time.Month(r.int(1)), r.int(2), r.int(3), minute, 0, 0, time.UTC)
}

type file struct {
	source *io.SectionReader
	// offset is that of the next record, and err the first failure on the way there.
	offset int64
	err    error

	run    dataset.Run
	packed bool
	// levels holds the heights as the file lists them, with 0 for the ground.
	levels []int
	// fields has a record for each period, pollutant and level, in that order.
	fields []*io.SectionReader
}

func (f *file) require(holds bool, what string) {
	if !holds && f.err == nil {
		f.err = dataset.Malformed("the cdump file is damaged before byte %d (%s); copy it or run HYSPLIT again", f.offset, what)
	}
}

// skip passes over a record, and returns where it lies.
func (f *file) skip() *io.SectionReader {
	length := func(at int64) int64 {
		var word [4]byte
		if _, err := f.source.ReadAt(word[:], at); err != nil && f.err == nil {
			f.err = raw.ReadError(err)
		}
		return int64(binary.BigEndian.Uint32(word[:]))
	}
	start, size := f.offset+4, length(f.offset)
	f.offset = start + size + 4
	f.require(length(start+size) == size, "a record has two lengths")
	return io.NewSectionReader(f.source, start, size)
}

// next reads a record of the header. After a failure it returns that many words of zeros.
func (f *file) next(words int) record {
	section := f.skip()
	if f.require(section.Size() >= int64(4*words) && section.Size() <= maxHeader, "a record has the wrong length"); f.err == nil {
		data := make(record, section.Size())
		if _, err := io.ReadFull(section, data); err == nil {
			return data
		}
		f.require(false, "a record cannot be read")
	}
	return make(record, 4*words)
}

// list reads a record that counts the words that follow in it.
func (f *file) list() record {
	r := f.next(2)
	f.require(r.int(0) == len(r)/4-1, "a list has the wrong length")
	return r[4:]
}

// Open reads the header and finds the fields. The run has one release a pollutant, of unknown amount and length,
// and goes on reading source.
func Open(ctx context.Context, source *io.SectionReader) (*dataset.Run, error) {
	f := &file{source: source}
	f.readHeader()
	for f.offset < source.Size() && f.err == nil {
		start, stop := f.next(6), f.next(6)
		period := dataset.Period{Start: start.time(start.int(4)), End: stop.time(stop.int(4))}
		if period.End.Before(period.Start) && f.err == nil {
			return nil, dataset.Unsupported("this is a backward run; give forward runs, one for each release period")
		}
		f.require(len(f.run.Periods) == 0 || !period.Start.Before(f.run.Periods[len(f.run.Periods)-1].End), "the periods overlap")
		f.run.Periods = append(f.run.Periods, period)
		for i := 0; i < len(f.run.Releases)*len(f.levels) && f.err == nil; i++ {
			field := f.skip()
			size, whole := field.Size(), 8+4*int64(f.run.Lon.Count)*int64(f.run.Lat.Count)
			f.require(f.packed && size >= 12 && size%8 == 4 || !f.packed && size == whole, "a field has the wrong length")
			f.fields = append(f.fields, field)
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	if f.err != nil {
		return nil, f.err
	}
	if len(f.run.Periods) == 0 {
		return nil, dataset.Malformed("the cdump file ends after its header; check that the run finished")
	}
	f.run.Field = f.field
	return &f.run, nil
}

func (f *file) readHeader() {
	first := f.next(8)
	f.packed = first.int(7) == 1
	f.require(first.int(6) > 0, "there is no release")
	var begins time.Time
	for i := 0; i < first.int(6) && f.err == nil; i++ {
		location, minute := f.next(7), 0
		if len(location) >= 32 {
			minute = location.int(7)
		}
		if t := location.time(minute); i == 0 || t.Before(begins) {
			begins = t
		}
	}
	grid := f.next(6)
	f.run.Lat = dataset.Axis{Count: grid.int(0), Step: grid.float(2), First: grid.float(4)}
	f.run.Lon = dataset.Axis{Count: grid.int(1), Step: grid.float(3), First: grid.float(5)}
	for _, axis := range [...]dataset.Axis{f.run.Lat, f.run.Lon} {
		f.require(axis.Count > 0 && axis.Count < 1<<20 && axis.Step > 0 && axis.Step <= 360 && math.Abs(axis.First) <= 720, "the grid makes no sense")
	}
	for level := range slices.Chunk(f.list(), 4) {
		if f.err != nil || len(level) < 4 {
			break
		}
		height := level.int(0)
		f.require(height >= 0 && (len(f.levels) == 0 || height > f.levels[len(f.levels)-1]), "the levels do not rise")
		if f.levels = append(f.levels, height); height == 0 {
			f.run.HasDeposition = true
		} else {
			f.run.Tops = append(f.run.Tops, float64(height))
		}
	}
	for name := range slices.Chunk(f.list(), 4) {
		f.run.Releases = append(f.run.Releases, dataset.Release{Species: strings.Trim(string(name), " \x00"), Period: dataset.Period{Start: begins}})
	}
}

func (f *file) field(ctx context.Context, release, period, layer int, cells []int) ([]float64, error) {
	level := layer
	if f.run.HasDeposition {
		level++
	}
	data, err := raw.ReadAll(ctx, f.fields[(period*len(f.run.Releases)+release)*len(f.levels)+level])
	if err != nil {
		return nil, err
	}
	r, values := record(data), make([]float64, len(cells))
	if r.int(1) != f.levels[level] || f.packed && r.int(2) != (len(r)-12)/8 {
		return nil, dataset.Malformed("a field of period %d has the wrong level or length; copy the file or run HYSPLIT again", period+1)
	}
	if !f.packed {
		for k, number := range cells {
			values[k] = r.float(2 + number)
		}
		return values, nil
	}
	for entry := range slices.Chunk(r[12:], 8) {
		i, j := int(binary.BigEndian.Uint16(entry))-1, int(binary.BigEndian.Uint16(entry[2:]))-1
		if i < 0 || i >= f.run.Lon.Count || j < 0 || j >= f.run.Lat.Count {
			return nil, dataset.Malformed("a value of period %d lies off the grid; copy the file or run HYSPLIT again", period+1)
		}
		if k, wanted := slices.BinarySearch(cells, j*f.run.Lon.Count+i); wanted {
			values[k] = entry.float(1)
		}
	}
	return values, nil
}
