package netcdf

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/klauspost/compress/zlib"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/internal/raw"
	"github.com/retrodict/retrodict/internal/parallel"
)

// NonzeroBlock is a good number of entries to ask [File.ReadNonzero] for at once.
const NonzeroBlock = 8 << 20

// ReadNonzero returns the entries of a block that are not 0, and their places in it, rising. Fill values become NaN.
func (f *File) ReadNonzero(ctx context.Context, name string, start, shape []int) (places []int32, values []float32, err error) {
	v, err := f.find(name)
	if err != nil {
		return nil, nil, err
	}
	count, err := raw.BlockCount(v.Stored, start, shape)
	if err == nil && (count > math.MaxInt32 || len(shape) == 0 || !v.Type.Numeric()) {
		err = dataset.Unsupported("the variable is not a grid of at most %d numbers a step", math.MaxInt32)
	}
	if _, tooLarge := f.count(shape); cmp.Or(ctx.Err(), err, tooLarge) != nil || count == 0 {
		return nil, nil, cmp.Or(ctx.Err(), err, tooLarge)
	}
	r := request{Action: readNonzero, Variable: v}
	for axis := range shape {
		r.From, r.Lengths = append(r.From, uint(start[axis])), append(r.Lengths, uint(shape[axis]))
	}
	got, err := f.do(ctx, r, nil)
	places, values = make([]int32, len(got.Packed)/8), make([]float32, len(got.Packed)/8)
	copy(raw.Bytes(values), got.Packed[copy(raw.Bytes(places), got.Packed):])
	return places, values, err
}

// nonzeros are entries of a block.
type nonzeros struct {
	places []int32
	values []float64
}

// readNonzero returns the places and then the values, as their bytes.
func (f *File) readNonzero(r request) ([]byte, error) {
	found, ok := f.inflateChunks(r)
	if !ok {
		count := uint(1)
		for _, length := range r.Lengths {
			count *= length
		}
		f.block = slices.Grow(f.block[:0], int(count))[:count]
		if err := f.lib.check(f.lib.getVaraDouble(r.Variable.Group, r.Variable.ID, &r.From[0], &r.Lengths[0], &f.block[0])); err != nil {
			return nil, err
		}
		f.unpack(r.Variable, f.block)
		for place, value := range f.block {
			if value != 0 {
				found.places, found.values = append(found.places, int32(place)), append(found.values, value)
			}
		}
	}
	values := make([]float32, len(found.values))
	for k, value := range found.values {
		values[k] = float32(value)
	}
	return slices.Concat(raw.Bytes(found.places), raw.Bytes(values)), nil
}

// chunks holds the functions of HDF5 that give a dataset's compressed chunks as they are stored.
type chunks struct {
	creation    func(dataset int64) int64
	closeList   func(list int64) int32
	shape       func(list int64, most int32, lengths *uint64) int32
	filterCount func(list int64) int32
	filter      func(list int64, index uint32, flags, count, values *uint64, nameLength uint, name, config *uint64) int32
	order       func(datatype int64) int32
	storedSize  func(dataset int64, corner, size *uint64) int32
	read        func(dataset, transfer int64, corner *uint64, skipped *uint32, into *byte) int32
}

// findChunks returns nil where HDF5 is too old, or cannot be reached.
func findChunks(symbol func(string) (uintptr, error)) *chunks {
	c := &chunks{}
	functions := map[string]any{
		"H5Dget_create_plist": &c.creation, "H5Pclose": &c.closeList, "H5Pget_chunk": &c.shape, "H5Pget_nfilters": &c.filterCount,
		"H5Pget_filter2": &c.filter, "H5Tget_order": &c.order, "H5Dget_chunk_storage_size": &c.storedSize,
	}
	// HDF5 2.0 numbers this function.
	if register(symbol, functions) != "" || register(symbol, map[string]any{"H5Dread_chunk1": &c.read}) != "" && register(symbol, map[string]any{"H5Dread_chunk": &c.read}) != "" {
		return nil
	}
	return c
}

// wholeChunks returns how many leading axes of a block of deflated floats count chunks, and the entries in a chunk.
// It is false unless each chunk is the whole of the other axes, as FLEXPART writes them.
func (f *File) wholeChunks(r request) (leading, entries int, ok bool) {
	const deflate, littleEndian = 1, 0
	v, h := r.Variable, f.lib.hdf5
	if h == nil || h.chunks == nil || v.Dataset == 0 || v.Type != dataset.Float32 {
		return 0, 0, false
	}
	list, datatype, shape := h.chunks.creation(v.Dataset), h.datasetType(v.Dataset), make([]uint64, len(v.Stored))
	defer h.chunks.closeList(list)
	defer h.closeType(datatype)
	if h.chunks.order(datatype) != littleEndian || h.typeSize(datatype) != 4 || int(h.chunks.shape(list, int32(len(shape)), &shape[0])) != len(shape) ||
		h.chunks.filterCount(list) != 1 || h.chunks.filter(list, 0, nil, nil, nil, 0, nil, nil) != deflate {
		return 0, 0, false
	}
	for leading, entries = len(shape), 1; leading > 0 && int(shape[leading-1]) == v.Stored[leading-1] && int(r.Lengths[leading-1]) == v.Stored[leading-1]; leading-- {
		entries *= v.Stored[leading-1]
	}
	return leading, entries, entries > 1 && !slices.ContainsFunc(shape[:leading], func(length uint64) bool { return length != 1 })
}

// inflateChunks unpacks a block without the library, which would spend its time on the zeros: chunks of nothing else are
// known by their compressed bytes. It is false for any other layout and after any fault, which the library then words.
func (f *File) inflateChunks(r request) (found nonzeros, ok bool) {
	leading, entries, ok := f.wholeChunks(r)
	if !ok {
		return found, false
	}
	if f.inflaters == nil {
		f.inflaters = make([]inflater, parallel.Workers())
	}
	count := 1
	for _, length := range r.Lengths[:leading] {
		count *= int(length)
	}
	c, corner, packed := f.lib.hdf5.chunks, make([]uint64, len(r.From)), make([][]byte, count)
	for k := range packed {
		for axis, rest := leading-1, uint(k); axis >= 0; axis-- {
			corner[axis], rest = uint64(r.From[axis]+rest%r.Lengths[axis]), rest/r.Lengths[axis]
		}
		var size uint64
		var skipped uint32
		if c.storedSize(r.Variable.Dataset, &corner[0], &size) < 0 || size == 0 || size > uint64(8*entries+1024) {
			return found, false
		}
		if packed[k] = make([]byte, size); c.read(r.Variable.Dataset, 0, &corner[0], &skipped, &packed[k][0]) < 0 || skipped != 0 {
			return found, false
		}
	}
	parts, faults := make([]nonzeros, count), make([]error, count)
	parallel.For(count, func(worker, k int) { parts[k], faults[k] = f.inflaters[worker].nonzeros(packed[k], k*entries, entries) })
	for _, part := range parts {
		found.places, found.values = append(found.places, part.places...), append(found.values, part.values...)
	}
	// A last 0 shows whether the attributes give the stored zeros another meaning.
	values := append(found.values, 0)
	if f.unpack(r.Variable, values); cmp.Or(faults...) != nil || values[len(values)-1] != 0 {
		return nonzeros{}, false
	}
	return nonzeros{found.places, values[:len(values)-1]}, true
}

// inflater is one worker's memory.
type inflater struct {
	stream io.ReadCloser
	plain  []byte
	// zeros is a chunk, as stored, that was found to hold as many zeros as plain has room for.
	zeros []byte
}

func (w *inflater) nonzeros(packed []byte, first, entries int) (found nonzeros, err error) {
	if len(w.plain) != 4*entries {
		w.plain, w.zeros = make([]byte, 4*entries), nil
	}
	if bytes.Equal(packed, w.zeros) {
		return found, nil
	}
	if w.stream == nil {
		w.stream, err = zlib.NewReader(bytes.NewReader(packed))
	} else {
		err = w.stream.(zlib.Resetter).Reset(bytes.NewReader(packed), nil)
	}
	if err == nil {
		_, err = io.ReadFull(w.stream, w.plain)
	}
	if err == nil {
		err = raw.Finish(w.stream)
	}
	if err != nil {
		w.stream = nil
		return found, err
	}
	const stride = 8 // entries that are passed over at once
	for from := 0; from < entries; from += stride {
		if from+stride <= entries && *(*[4 * stride]byte)(w.plain[4*from:]) == [4 * stride]byte{} {
			continue
		}
		for k := from; k < min(from+stride, entries); k++ {
			if value := math.Float32frombits(binary.LittleEndian.Uint32(w.plain[4*k:])); value != 0 {
				found.places, found.values = append(found.places, int32(first+k)), append(found.values, float64(value))
			}
		}
	}
	if found.places == nil {
		w.zeros = packed
	}
	return found, nil
}
