// Package cdump reads HYSPLIT's binary concentration grids, forward or backward, packed or not.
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

// Open reads the header and finds the fields, and returns a forward run or a backward one, which goes on reading source.
// It has one release, or one receptor, for each pollutant, of unknown amount and length.
func Open(ctx context.Context, source *io.SectionReader) (*dataset.Run, *dataset.Backward, error) {
	f := &file{source: source}
	f.readHeader()
	backward := false
	for f.offset < source.Size() && f.err == nil {
		start, stop := f.next(6), f.next(6)
		period := dataset.Period{Start: start.time(start.int(4)), End: stop.time(stop.int(4))}
		if backward = backward || period.Length() < 0; backward {
			period.Start, period.End = period.End, period.Start
		}
		if before := f.run.Periods; len(before) > 0 {
			last := before[len(before)-1]
			f.require(backward && !period.End.After(last.Start) || !backward && !period.Start.Before(last.End), "the periods overlap")
		}
		f.require(!backward || period.Length() > 0, "a period of a backward run has no length")
		f.run.Periods = append(f.run.Periods, period)
		for i := 0; i < len(f.run.Releases)*len(f.levels) && f.err == nil; i++ {
			field := f.skip()
			size, whole := field.Size(), 8+4*int64(f.run.Lon.Count)*int64(f.run.Lat.Count)
			f.require(f.packed && size >= 12 && size%8 == 4 || !f.packed && size == whole, "a field has the wrong length")
			f.fields = append(f.fields, field)
		}
		if ctx.Err() != nil {
			return nil, nil, ctx.Err()
		}
	}
	if f.err != nil {
		return nil, nil, f.err
	}
	if len(f.run.Periods) == 0 {
		return nil, nil, dataset.Malformed("the cdump file ends after its header; check that the run finished")
	}
	if backward {
		run, err := f.backward()
		return nil, run, err
	}
	f.run.Field = f.field
	return &f.run, nil, nil
}

func (f *file) readHeader() {
	first := f.next(8)
	f.packed = first.int(7) == 1
	f.require(first.int(6) > 0, "there is no release")
	var release dataset.Release
	for i := 0; i < first.int(6) && f.err == nil; i++ {
		location, minute := f.next(7), 0
		if len(location) >= 32 {
			minute = location.int(7)
		}
		// Coordinates lose the digits that float32 added.
		lon, lat, height := math.Round(location.float(5)*1e4)/1e4, math.Round(location.float(4)*1e4)/1e4, math.Round(location.float(6)*1e2)/1e2
		next := dataset.Release{Period: dataset.Period{Start: location.time(minute)}, Lon: lon, Lat: lat, Bottom: height, Top: height}
		if i == 0 {
			release = next
		}
		release = release.Merged(next)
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
		release.Tracer = dataset.Tracer{Species: strings.Trim(string(name), " \x00"), Decay: math.NaN()}
		f.run.Releases = append(f.run.Releases, release)
	}
}

// each visits the values of one field.
func (f *file) each(ctx context.Context, release, period, layer int, visit func(cell int, value float64)) error {
	level := layer
	if f.run.HasDeposition {
		level++
	}
	data, err := raw.ReadAll(ctx, f.fields[(period*len(f.run.Releases)+release)*len(f.levels)+level])
	if err != nil {
		return err
	}
	r := record(data)
	if r.int(1) != f.levels[level] || f.packed && r.int(2) != (len(r)-12)/8 {
		return dataset.Malformed("a field of period %d has the wrong level or length; copy the file or run HYSPLIT again", period+1)
	}
	if !f.packed {
		for number := range len(r)/4 - 2 {
			if value := r.float(2 + number); value != 0 {
				visit(number, value)
			}
		}
		return nil
	}
	for entry := range slices.Chunk(r[12:], 8) {
		i, j := int(binary.BigEndian.Uint16(entry))-1, int(binary.BigEndian.Uint16(entry[2:]))-1
		if i < 0 || i >= f.run.Lon.Count || j < 0 || j >= f.run.Lat.Count {
			return dataset.Malformed("a value of period %d lies off the grid; copy the file or run HYSPLIT again", period+1)
		}
		visit(j*f.run.Lon.Count+i, entry.float(1))
	}
	return nil
}

func (f *file) field(ctx context.Context, release, period, layer int, cells []int) ([]float64, error) {
	values := make([]float64, len(cells))
	return values, f.each(ctx, release, period, layer, func(cell int, value float64) {
		if k, wanted := slices.BinarySearch(cells, cell); wanted {
			values[k] = value
		}
	})
}

// backward describes a backward run. By reciprocity, the concentration that its release causes in a cell during a step is
// the one that the same release there and then would cause in the sample. The time of the release is the sample's end.
func (f *file) backward() (*dataset.Backward, error) {
	if len(f.run.Tops) == 0 {
		return nil, dataset.Unsupported("the backward run has only deposition, where nothing is released; run it with a level above the ground")
	}
	run := &dataset.Backward{Mesh: f.run.Mesh, Source: dataset.RunAmount}
	for k, release := range f.run.Releases {
		if math.IsNaN(release.Lon + release.Lat) {
			return nil, dataset.Unsupported("the backward run starts from several places, which its fields add up; run each sample on its own")
		}
		receptor := dataset.Receptor{Tracer: release.Tracer, Lon: release.Lon, Lat: release.Lat, Height: (release.Bottom + release.Top) / 2,
			Period: dataset.Period{End: release.Start}, Steps: f.run.Periods}
		receptor.Read = func(ctx context.Context, layers int, visit dataset.PlaneVisitor) error {
			for plane := range len(f.run.Periods) * layers {
				var cells []int32
				var values []float32
				err := f.each(ctx, k, plane/layers, plane%layers, func(cell int, value float64) {
					cells, values = append(cells, int32(cell)), append(values, float32(value))
				})
				if err != nil {
					return err
				}
				visit(plane/layers, plane%layers, cells, values)
			}
			return nil
		}
		run.Receptors = append(run.Receptors, receptor)
	}
	return run, nil
}
