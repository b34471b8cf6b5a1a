// Package netcdf reads NetCDF, HDF5 and MAT 7.3 files through the system's libnetcdf, which it loads when first needed.
package netcdf

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/internal/raw"
)

// Constants of netcdf.h.
const (
	global     = -1
	maxName    = 256
	maxVarDims = 1024
	ncChar     = 2
	ncString   = 12
)

// File is an open file. A variable in a group is named "exchange/data", or "scan.angles" in a MAT file.
type File struct {
	// Either lib or child is set: the library is in this process or in another.
	lib       *library
	child     *child
	id        int32
	size      int64
	isMAT     bool
	variables []variable
	// memory holds the file's bytes while the library reads from them.
	memory runtime.Pinner
	// block and inflaters are the working memory of [File.ReadNonzero].
	block     []float64
	inflaters []inflater
}

// variable has exported fields so that it can pass between processes.
type variable struct {
	dataset.Variable
	Group, ID, Kind int32
	// Stored is the shape in the file: a MAT file has its axes reversed, and text has one for its letters.
	Stored []int
	// Dimensions names each axis of Stored, with "" where plain HDF5 has no name.
	Dimensions []string
	// Broken marks a link that leads nowhere.
	Broken bool
	// Parts make up a sparse matrix.
	Parts []variable
	// Dataset is HDF5's handle on strings of a fixed length, which is Letters.
	Dataset int64
	Letters int
}

// Recognise reports whether a file that begins with these bytes is NetCDF or HDF5. It needs the first 520.
func Recognise(start []byte) bool {
	return isClassic(start) || bytes.HasPrefix(start, []byte(hdf5Signature)) || len(start) > 512 && bytes.HasPrefix(start[512:], []byte(hdf5Signature))
}

func isClassic(start []byte) bool {
	return len(start) > 3 && string(start[:3]) == "CDF" && strings.IndexByte("\x01\x02\x05", start[3]) >= 0
}

// Open lists a file. The library reads it from path, or from memory if the path is empty.
func Open(ctx context.Context, path string, content *io.SectionReader) (*File, error) {
	start := make([]byte, 8)
	_, err := content.ReadAt(start, 0)
	if err != nil {
		return nil, raw.ReadError(err)
	}
	check := checkHDF5Length
	if isClassic(start) {
		check = checkClassic
	}
	if err := check(content); err != nil {
		return nil, err
	}
	f := &File{size: content.Size(), isMAT: bytes.HasPrefix(start, []byte("MATLAB"))}
	if f.child = sharedChild(); f.child == nil {
		if f.lib, err = load(); err != nil {
			return nil, err
		}
	}
	r := request{Action: openFile, IsMAT: f.isMAT}
	if path != "" && !namesDescriptor(path) {
		r.Path, err = filepath.Abs(path) // the library would fetch a path that looks like an address
	} else if r.Content, err = raw.ReadAll(ctx, content); isClassic(start) {
		r.Content = append(r.Content, make([]byte, 8192)...) // the library reads a header in blocks, and fails where one passes the end
	}
	if err != nil {
		return nil, err
	}
	opened, err := f.do(ctx, r, nil)
	if err != nil {
		return nil, err
	}
	f.id, f.variables = opened.File, opened.Variables
	return f, nil
}

// namesDescriptor reports whether a path means another file in another process.
func namesDescriptor(path string) bool {
	return path == "/dev/stdin" || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/")
}

func (f *File) open(ctx context.Context, path string, data []byte) (err error) {
	defer func() {
		if err != nil {
			f.memory.Unpin()
		}
	}()
	before := f.lib.hdf5.openDatasets()
	var status int32
	var broken []string
	if path != "" {
		if status = f.lib.open(path, 0, &f.id); status != 0 {
			broken = f.openPastBrokenLinks(path)
		}
	} else {
		f.memory.Pin(&data[0])
		status = f.lib.openMem("memory", 0, uint(len(data)), &data[0], &f.id)
	}
	if status != 0 && broken == nil {
		return f.lib.check(status)
	}
	if err := f.list(ctx, f.id, "", 0); err != nil {
		f.lib.close(f.id)
		return err
	}
	f.markFixedText(before)
	for _, name := range broken {
		f.variables = append(f.variables, variable{Variable: dataset.Variable{Name: name, Type: dataset.Other}, Broken: true})
	}
	// The library parses all of a group's attributes when first asked for one. A crash there must fail Open, as Attribute has no error.
	f.attribute(variable{Group: f.id, ID: global}, "title")
	return nil
}

// Close releases the file.
func (f *File) Close() {
	_, _ = f.do(context.Background(), request{Action: closeFile}, nil) // nothing was written
}

// Variables lists the arrays.
func (f *File) Variables() []dataset.Variable {
	listed := make([]dataset.Variable, len(f.variables))
	for i, v := range f.variables {
		listed[i] = v.Variable
	}
	return listed
}

// Dimensions returns the name of each axis of a variable, which is empty in plain HDF5. It is nil if there is no such variable.
func (f *File) Dimensions(name string) []string {
	v, err := f.find(name)
	if err != nil || f.isMAT {
		return nil
	}
	return v.Dimensions[:len(v.Shape)]
}

func (f *File) find(name string) (variable, error) {
	for i := range f.variables {
		if f.variables[i].Name == name {
			return f.variables[i], nil
		}
	}
	return variable{}, fmt.Errorf("there is no variable %q", name)
}

// ids asks twice: for the count, and then for the list.
func (f *File) ids(group int32, inquire func(id int32, count, ids *int32) int32) ([]int32, error) {
	var count int32
	if err := f.lib.check(inquire(group, &count, nil)); err != nil || count == 0 {
		return nil, err
	}
	ids := make([]int32, count)
	return ids, f.lib.check(inquire(group, &count, &ids[0]))
}

func (f *File) list(ctx context.Context, group int32, prefix string, depth int) error {
	variables, err := f.ids(group, f.lib.inqVarids)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return err
	}
	if len(f.variables)+len(variables) > dataset.MaxVariables || depth > dataset.MaxNesting {
		return dataset.TooLarge("the file is past the limit of %d variables, or of %d levels of groups; save the arrays on their own",
			dataset.MaxVariables, dataset.MaxNesting)
	}
	for _, id := range variables {
		v, err := f.describe(group, id, prefix)
		if err != nil {
			return err
		}
		f.variables = append(f.variables, v)
	}
	groups, err := f.ids(group, f.lib.inqGrps)
	if err != nil {
		return err
	}
	for _, inner := range groups {
		var buffer [maxName + 1]byte
		if err := f.lib.check(f.lib.inqGrpname(inner, &buffer[0])); err != nil {
			return err
		}
		name := prefix + goString(&buffer[0])
		if f.isMAT {
			err = f.listMATGroup(ctx, inner, name, depth+1)
		} else {
			err = f.list(ctx, inner, name+"/", depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *File) describe(group, id int32, prefix string) (variable, error) {
	var name [maxName + 1]byte
	var dimensions [maxVarDims]int32
	var axes int32
	v := variable{Group: group, ID: id}
	if err := f.lib.check(f.lib.inqVar(group, id, &name[0], &v.Kind, &axes, &dimensions[0], nil)); err != nil {
		return v, err
	}
	for _, dimension := range dimensions[:axes] {
		var length uint
		if err := f.lib.check(f.lib.inqDimlen(group, dimension, &length)); err != nil {
			return v, err
		}
		var label [maxName + 1]byte
		if f.lib.inqDimname(group, dimension, &label[0]) != 0 || bytes.HasPrefix(label[:], []byte("phony_dim_")) {
			label[0] = 0
		}
		v.Stored, v.Dimensions = append(v.Stored, int(length)), append(v.Dimensions, goString(&label[0]))
	}
	types := [...]dataset.Type{dataset.Other, dataset.Int8, dataset.Text, dataset.Int16, dataset.Int32, dataset.Float32, dataset.Float64,
		dataset.Uint8, dataset.Uint16, dataset.Uint32, dataset.Int64, dataset.Uint64, dataset.Text}
	v.Name, v.Shape, v.Type = prefix+goString(&name[0]), v.Stored, dataset.Other
	if v.Kind >= 0 && int(v.Kind) < len(types) {
		v.Type = types[v.Kind]
	}
	if v.Kind == ncChar && axes > 0 {
		v.Shape = v.Stored[:axes-1]
	}
	if f.isMAT {
		f.restoreMAT(&v)
	}
	return v, nil
}
