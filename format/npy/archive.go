package npy

import (
	"archive/zip"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/internal/raw"
)

// Archive is an open npz file. One that scipy.sparse.save_npz wrote holds one sparse matrix, whose name is empty.
type Archive struct {
	members   map[string]*zip.File
	variables []dataset.Variable
}

// OpenArchive lists an npz file of the given size.
func OpenArchive(ctx context.Context, r io.ReaderAt, size int64) (*Archive, error) {
	archive, err := raw.OpenZip(r, size)
	if err != nil {
		return nil, err
	}
	a := &Archive{members: map[string]*zip.File{}}
	for _, member := range archive.File {
		name, isArray := strings.CutSuffix(member.Name, ".npy")
		if !isArray {
			continue
		}
		a.members[name] = member
		stream, h, err := a.open(name)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		stream.Close()
		a.variables = append(a.variables, h.variable(name))
	}
	if a.members["format"] != nil && a.members["shape"] != nil && a.members["data"] != nil {
		return a, a.listAsSparse(ctx)
	}
	return a, nil
}

// Variables lists the arrays.
func (a *Archive) Variables() []dataset.Variable { return a.variables }

// Read returns one of the arrays that [Archive.Variables] lists.
func (a *Archive) Read(ctx context.Context, name string) (*dataset.Array, error) {
	if len(a.variables) == 1 && a.variables[0].Sparse {
		matrix, err := a.readSparse(ctx)
		if err != nil {
			return nil, err
		}
		return matrix, a.readLabels(ctx, matrix)
	}
	return a.readMember(ctx, name)
}

func (a *Archive) open(name string) (io.ReadCloser, header, error) {
	member := a.members[name]
	if member == nil {
		return nil, header{}, dataset.Malformed("the archive has no array %q; save it again", name)
	}
	stream, err := member.Open()
	if err != nil {
		return nil, header{}, raw.ReadError(err)
	}
	h, err := readHeader(stream, int64(member.UncompressedSize64))
	if err != nil {
		stream.Close()
	}
	return stream, h, err
}

func (a *Archive) readMember(ctx context.Context, name string) (*dataset.Array, error) {
	stream, h, err := a.open(name)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	count, err := dataset.Count(h.shape)
	if err = cmp.Or(err, dataset.CheckExpansion(int64(a.members[name].CompressedSize64), 8*int64(count))); err != nil {
		return nil, err
	}
	array, err := h.read(ctx, stream)
	if err != nil {
		return nil, err
	}
	return array, raw.Finish(stream)
}

func (a *Archive) listAsSparse(ctx context.Context) error {
	shape, err := a.readMember(ctx, "shape")
	if err != nil {
		return err
	}
	data := slices.IndexFunc(a.variables, func(v dataset.Variable) bool { return v.Name == "data" })
	matrix := dataset.Variable{Type: a.variables[data].Type, Sparse: true}
	for _, length := range shape.Data[:min(len(shape.Data), dataset.MaxAxes)] {
		matrix.Shape = append(matrix.Shape, int(length))
	}
	a.variables = []dataset.Variable{matrix}
	return nil
}
