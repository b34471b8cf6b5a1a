package npy

import (
	"archive/zip"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/internal/raw"
	"github.com/retrodict/retrodict/internal/cell"
	"github.com/retrodict/retrodict/linop"
)

// A labelled matrix is an npz file as scipy.sparse.save_npz writes it, with more arrays:
//
//	axes, sizes                            the names and the lengths of the axes of the columns, slowest first
//	NAME                                   the labels, coordinates or times of an axis; times are the steps' edges
//	NAME_bounds, NAME_unit                 the two ends of each cell or layer, and their unit
//	site_lon, site_lat                     the sites' positions
//	row_station, row_lon, row_start, ...   the labels of the rows

// WriteLabelled writes a matrix with the axes of its columns and the labels of its rows.
func WriteLabelled(w io.Writer, matrix *dataset.Array) error {
	out := &archiveWriter{Writer: zip.NewWriter(w)}
	sparse, err := compressedRows(matrix)
	if err != nil {
		return err
	}
	out.member("format", "|S3", nil, []byte("csr"))
	out.whole("shape", matrix.Shape)
	out.whole("indptr", sparse.RowStart)
	out.member("indices", nativeOrder()+"i4", []int{len(sparse.Columns)}, raw.Bytes(sparse.Columns))
	out.member("data", nativeOrder()+"f8", []int{len(sparse.Values)}, raw.Bytes(sparse.Values))
	var names []string
	var sizes []int
	for _, axis := range matrix.Axes[min(1, len(matrix.Axes)):] {
		names, sizes = append(names, axis.Name), append(sizes, axis.Len())
		out.axis(axis)
	}
	out.words("axes", names)
	out.whole("sizes", sizes)
	if rows := matrix.Rows; rows != nil {
		out.words("row_station", rows.Station)
		out.numbers("row_lon", rows.Lon)
		out.numbers("row_lat", rows.Lat)
		out.numbers("row_height", rows.Height)
		if !rows.Undated {
			out.times("row_start", rows.Start)
			out.times("row_end", rows.End)
		}
		var media, species, units []string
		for _, kind := range rows.Kind {
			media, species, units = append(media, kind.Medium), append(species, kind.Species), append(units, kind.Unit)
		}
		out.words("row_kind", media)
		out.words("row_species", species)
		out.words("row_unit", units)
	}
	if out.err != nil {
		return out.err
	}
	return out.Close()
}

func compressedRows(matrix *dataset.Array) (*linop.Sparse, error) {
	if sparse, ok := matrix.Stored.(*linop.Sparse); ok {
		return sparse, nil
	}
	values, err := matrix.Values()
	if err != nil || len(matrix.Shape) != 2 {
		return nil, fmt.Errorf("a labelled matrix needs two axes of numbers, and this is %s", dataset.ShapeString(matrix.Shape))
	}
	count := floats.Count(func(v float64) bool { return v != 0 }, values)
	sparse := &linop.Sparse{RowStart: []int{0}, Columns: make([]int32, 0, count), Values: make([]float64, 0, count)}
	for row := range slices.Chunk(values, matrix.Shape[1]) {
		for j, value := range row {
			if value != 0 {
				sparse.Columns, sparse.Values = append(sparse.Columns, int32(j)), append(sparse.Values, value)
			}
		}
		sparse.RowStart = append(sparse.RowStart, len(sparse.Values))
	}
	return sparse, nil
}

// archiveWriter writes arrays, and skips those that are nil. It keeps the first failure.
type archiveWriter struct {
	*zip.Writer
	err error
}

func (a *archiveWriter) member(name, descr string, shape []int, content []byte) {
	if a.err != nil {
		return
	}
	var w io.Writer
	if w, a.err = a.CreateHeader(&zip.FileHeader{Name: name + ".npy", Method: zip.Store}); a.err == nil {
		if a.err = writeHeader(w, descr, shape); a.err == nil {
			_, a.err = w.Write(content)
		}
	}
}

func (a *archiveWriter) numbers(name string, values []float64) {
	if values != nil {
		a.member(name, nativeOrder()+"f8", []int{len(values)}, raw.Bytes(values))
	}
}

func (a *archiveWriter) whole(name string, values []int) {
	var content []byte
	for _, v := range values {
		content = binary.LittleEndian.AppendUint64(content, uint64(v))
	}
	a.member(name, "<i8", []int{len(values)}, content)
}

func (a *archiveWriter) times(name string, times []time.Time) {
	if times == nil {
		return
	}
	counts := make([]int64, len(times))
	for k, t := range times {
		if counts[k] = t.UnixMilli(); t.IsZero() {
			counts[k] = math.MinInt64 // NumPy's NaT
		}
	}
	a.member(name, nativeOrder()+"M8[ms]", []int{len(times)}, raw.Bytes(counts))
}

func (a *archiveWriter) words(name string, words []string) {
	if words == nil {
		return
	}
	letters := 1
	for _, word := range words {
		letters = max(letters, len([]rune(word)))
	}
	content := make([]rune, letters*len(words))
	for k, word := range words {
		copy(content[k*letters:], []rune(word))
	}
	a.member(name, fmt.Sprint(nativeOrder(), "U", letters), []int{len(words)}, raw.Bytes(content))
}

func (a *archiveWriter) axis(axis dataset.Dimension) {
	switch {
	case axis.Times != nil:
		a.times(axis.Name, append(slices.Clone(axis.Times), axis.Times[len(axis.Times)-1].Add(axis.Step)))
	case axis.Labels != nil:
		a.words(axis.Name, axis.Labels)
	default:
		a.numbers(axis.Name, axis.Values)
	}
	if axis.Bounds != nil {
		a.member(axis.Name+"_bounds", nativeOrder()+"f8", []int{len(axis.Bounds), 2}, raw.Bytes(axis.Bounds))
	}
	if axis.Unit != "" {
		a.words(axis.Name+"_unit", []string{axis.Unit})
	}
	a.numbers(axis.Name+"_lon", axis.Lon)
	a.numbers(axis.Name+"_lat", axis.Lat)
}

// labelReader reads the arrays beside a sparse matrix. One that is absent is empty. It keeps the first failure.
type labelReader struct {
	ctx context.Context
	*Archive
	err error
}

func (r *labelReader) array(name string) *dataset.Array {
	if r.err == nil && r.members[name] != nil {
		var array *dataset.Array
		if array, r.err = r.readMember(r.ctx, name); r.err == nil {
			return array
		}
	}
	return &dataset.Array{}
}

func (r *labelReader) times(array *dataset.Array) (times []time.Time) {
	if r.err == nil && array.Data != nil {
		times, r.err = cell.FromCF(array.Data, array.Unit, "proleptic_gregorian")
	}
	return times
}

// readLabels gives a sparse matrix the axes and the rows that [WriteLabelled] stores, if the archive has them.
func (a *Archive) readLabels(ctx context.Context, matrix *dataset.Array) error {
	r := &labelReader{ctx: ctx, Archive: a}
	names, sizes := r.array("axes").Words, r.array("sizes").Data
	if names == nil || len(names) != len(sizes) {
		return r.err
	}
	damaged := dataset.Malformed("the labels do not fit the matrix of %s; make it again", dataset.ShapeString(matrix.Shape))
	matrix.Axes = []dataset.Dimension{{Size: matrix.Shape[0]}}
	width := 1.0
	for k, name := range names {
		if width *= sizes[k]; !(sizes[k] >= 1) || sizes[k] != math.Floor(sizes[k]) || width > float64(matrix.Shape[1]) {
			return damaged
		}
		axis := r.axis(name, int(sizes[k]))
		if matrix.Axes = append(matrix.Axes, axis); r.err == nil && axis.Check() != nil {
			return damaged
		}
	}
	rows := &dataset.Measurements{Details: dataset.Details{Station: r.array("row_station").Words, Lon: r.array("row_lon").Data, Lat: r.array("row_lat").Data,
		Height: r.array("row_height").Data, Start: r.times(r.array("row_start")), End: r.times(r.array("row_end"))}}
	media, species, units := r.array("row_kind").Words, r.array("row_species").Words, r.array("row_unit").Words
	for k := range min(len(media), len(species), len(units)) {
		rows.Kind = append(rows.Kind, dataset.Kind{Medium: media[k], Species: species[k], Unit: units[k]})
	}
	if matrix.Rows = rows; r.err == nil && (width != float64(matrix.Shape[1]) || rows.Check(matrix.Shape[0]) != nil ||
		len(rows.Start) != len(rows.End) || len(rows.Lon) != len(rows.Lat)) {
		return damaged
	}
	return r.err
}

func (r *labelReader) axis(name string, size int) dataset.Dimension {
	own := r.array(name)
	axis := dataset.Dimension{Name: name, Size: size, Labels: own.Words, Values: own.Data, Lon: r.array(name + "_lon").Data, Lat: r.array(name + "_lat").Data,
		Unit: append(r.array(name+"_unit").Words, "")[0]}
	if cell.HasOrigin(own.Unit) {
		if edges := r.times(own); len(edges) == size+1 {
			axis.Values, axis.Times, axis.Step = nil, edges[:size], edges[size].Sub(edges[size-1])
		}
	}
	for ends := r.array(name + "_bounds").Data; len(ends) >= 2; ends = ends[2:] {
		axis.Bounds = append(axis.Bounds, [2]float64(ends))
	}
	return axis
}
