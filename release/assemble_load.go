package release

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format"
	"github.com/retrodict/retrodict/internal/table"
)

// Files names the parts of a case, each as FILE or FILE:NAME. Only Matrix is required.
type Files struct {
	Matrix string
	// Measurements may be left out when the matrix's file holds them too: as a variable y, or as a table's last column.
	Measurements               string
	FirstGuess, Truth, Regions string
	Ensemble                   []string
	// Axes, Species and Interleaved describe the columns, as in [Parts]. Variables of the axes' names
	// in the matrix's file give their coordinates.
	Axes        []dataset.Dimension
	Species     []string
	Interleaved bool
	// Previous is the result.json of an earlier run.
	Previous string
	// Digest makes Load start the SHA-256 of each file in the background, for [Case.Inputs].
	Digest bool
}

type source struct {
	dataset.Input
	digest func() (string, error)
}

// Inputs lists the files that [Load] read. With Files.Digest it waits for their digests, so it is best called
// after solving. Without, SHA256 is empty.
func (c *Case) Inputs() ([]dataset.Input, error) {
	inputs := make([]dataset.Input, len(c.sources))
	for i, s := range c.sources {
		inputs[i] = s.Input
		if s.digest == nil {
			continue
		}
		var err error
		if inputs[i].SHA256, err = s.digest(); err != nil {
			return nil, err
		}
	}
	return inputs, nil
}

// Load reads files of any format that package format knows, and puts them together as [Assemble] does.
func Load(ctx context.Context, files Files) (*Case, error) {
	l := &loader{open: map[string]*format.File{}, digests: map[string]func() (string, error){}}
	defer func() {
		for _, file := range l.open {
			file.Close()
		}
	}()
	parts := Parts{Axes: files.Axes, Species: files.Species, Interleaved: files.Interleaved}
	var err error
	if parts.Matrix, err = l.matrix(ctx, "matrix", files.Matrix); err != nil {
		return nil, err
	}
	parts.Coordinates = coordinates(ctx, l.open[l.sources[0].Path], l.sources[0].Name)
	if err := l.measurements(ctx, files.Measurements, &parts); err != nil {
		if files.Measurements != "" && dataset.Rank(parts.Matrix.Shape) == 1 && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%w (%s is a single column: if it holds the measurements, name the matrix first)", err, parts.Matrix.Name)
		}
		return nil, err
	}
	if parts.FirstGuess, err = l.profile(ctx, "first guess", files.FirstGuess, files.Axes); err != nil {
		return nil, err
	}
	if parts.Truth, err = l.profile(ctx, "truth", files.Truth, files.Axes); err != nil {
		return nil, err
	}
	if parts.Regions, err = l.profile(ctx, "regions", files.Regions, files.Axes); err != nil {
		return nil, err
	}
	for _, spec := range files.Ensemble {
		member, err := l.matrix(ctx, "ensemble", spec)
		if err != nil {
			return nil, err
		}
		parts.Ensemble = append(parts.Ensemble, member)
	}
	c, err := Assemble(parts)
	if err != nil {
		return nil, err
	}
	for i, s := range l.sources {
		if files.Digest && l.digests[s.Path] == nil {
			l.digests[s.Path] = l.open[s.Path].Digest(ctx)
		}
		l.sources[i].digest = l.digests[s.Path]
	}
	c.sources = l.sources
	if files.Previous != "" {
		if c.Previous, err = ReadPrevious(ctx, files.Previous); err != nil {
			return nil, err
		}
		c.sources = append(c.sources, source{Input: dataset.Input{Role: "previous", Path: c.Previous.Name, SHA256: c.Previous.digest}})
	}
	return c, nil
}

// loader opens each file once, however many parts come from it.
type loader struct {
	open    map[string]*format.File
	digests map[string]func() (string, error)
	sources []source
}

func (l *loader) file(ctx context.Context, spec string) (file *format.File, name string, err error) {
	path, name := format.Split(spec)
	if file = l.open[path]; file == nil {
		if file, err = format.Open(ctx, path); err != nil {
			return nil, "", err
		}
		l.open[path] = file
	}
	return file, name, nil
}

func (l *loader) record(role string, file *format.File, name string) {
	l.sources = append(l.sources, source{Input: dataset.Input{Role: role, Path: file.Path, Name: name}})
}

func (l *loader) matrix(ctx context.Context, role, spec string) (Part, error) {
	file, name, err := l.file(ctx, spec)
	if err != nil {
		return Part{}, err
	}
	if name == "" && file.IsRun() {
		return Part{}, fmt.Errorf("%s: %w", file.Path, format.ErrRun)
	}
	if name == "" && !file.IsTable() && len(file.Variables()) > 1 {
		found := file.Filter(func(v dataset.Variable) bool {
			_, base := format.BaseName(v.Name)
			return base == "M"
		})
		if len(found) != 1 {
			found = file.Filter(func(v dataset.Variable) bool {
				_, base := format.BaseName(v.Name)
				return v.Type.Numeric() && dataset.Rank(v.Shape) >= 2 && table.ArrayRole(base) != table.Times && !isCoordinate(v)
			})
		}
		if len(found) != 1 {
			return Part{}, file.Unclear("it is unclear which array is the matrix")
		}
		name = found[0].Name
	}
	l.record(role, file, name)
	array, err := file.Array(ctx, name)
	return Part{array, file.Spec(name)}, err
}

// coordinates reads the vectors beside an array that are named like axes.
func coordinates(ctx context.Context, file *format.File, array string) (axes []dataset.Dimension) {
	group, _ := format.BaseName(array)
	for _, v := range file.Filter(isCoordinate) {
		if parent, base := format.BaseName(v.Name); parent == group && v.Name != array && axisName(base) != "" && !file.IsTable() {
			// One that cannot be read may describe the readings, whose own reader then says what is wrong with it.
			if axis, err := file.Coordinate(ctx, v.Name); err == nil {
				axis.Name = base
				axes = append(axes, axis)
			}
		}
	}
	return axes
}

// isCoordinate reports whether a variable is a vector named like an axis, or the bounds of one.
func isCoordinate(v dataset.Variable) bool {
	_, base := format.BaseName(v.Name)
	axis, suffix, _ := strings.Cut(base, "_")
	return axisName(base) != "" && dataset.Rank(v.Shape) <= 1 && v.Type != dataset.Other || axisName(axis) != "" && (suffix == "bounds" || suffix == "bnds")
}

func (l *loader) measurements(ctx context.Context, spec string, parts *Parts) (err error) {
	file, name := l.open[l.sources[0].Path], ""
	if spec != "" {
		if file, name, err = l.file(ctx, spec); err != nil {
			return err
		}
	} else if file.IsTable() {
		return nil // Assemble takes them from the table
	} else if len(file.Variables()) == 1 {
		return fmt.Errorf("%s holds only a matrix; name the file of measurements after it", file.Path)
	} else if len(parts.Matrix.Shape) > 0 && slices.ContainsFunc(parts.Axes, func(a dataset.Dimension) bool { return a.Name == dataset.Y }) {
		// Beside such a map, y may be its coordinate and not the readings.
		if found := file.Filter(func(v dataset.Variable) bool {
			_, base := format.BaseName(v.Name)
			return table.ArrayRole(base) == table.Value && slices.Contains(v.Shape, parts.Matrix.Shape[0])
		}); len(found) == 1 {
			name = found[0].Name
		}
	}
	l.record("measurements", file, name)
	parts.MeasurementsName = file.Spec(name)
	parts.Measurements, err = file.Measurements(ctx, name)
	return err
}

// profile reads a first guess, a truth or regions. In a table with a column of values, such as an earlier estimate, it is that column.
func (l *loader) profile(ctx context.Context, role, spec string, axes []dataset.Dimension) (Part, error) {
	if spec == "" {
		return Part{}, nil
	}
	file, name, err := l.file(ctx, spec)
	if err != nil {
		return Part{}, err
	}
	if name == "" && !file.IsTable() && len(file.Variables()) > 1 {
		if found := file.Filter(func(v dataset.Variable) bool {
			return v.Type.Numeric() && dataset.Rank(v.Shape) > 0 && !isCoordinate(v)
		}); len(found) == 1 {
			name = found[0].Name
		}
	}
	l.record(role, file, name)
	if file.IsTable() {
		if m, err := file.Measurements(ctx, name); err == nil {
			return Part{&dataset.Array{Shape: []int{len(m.Value)}, Data: m.Value, Rows: m}, file.Spec(name)}, nil
		}
	}
	array, err := file.Array(ctx, name)
	if err == nil && array.Axes == nil && dataset.Rank(array.Shape) > 1 {
		array.Axes = axesByLength(array.Shape, coordinates(ctx, file, name), axes)
	}
	return Part{array, file.Spec(name)}, err
}

// axesByLength names an array's axes after the coordinates of their lengths, or returns nil. Those of
// one length are taken to come in the order of the given axes, or else in the usual one.
func axesByLength(shape []int, coordinates, given []dataset.Dimension) (axes []dataset.Dimension) {
	rank := func(c dataset.Dimension) int {
		if at := slices.IndexFunc(given, func(a dataset.Dimension) bool { return a.Name == axisName(c.Name) }); at >= 0 {
			return at - len(given)
		}
		return slices.Index(dataset.AxisNames(), axisName(c.Name))
	}
	slices.SortFunc(coordinates, func(a, b dataset.Dimension) int { return rank(a) - rank(b) })
	for _, size := range shape {
		at := slices.IndexFunc(coordinates, func(c dataset.Dimension) bool { return c.Len() == size })
		if at < 0 {
			return nil
		}
		axes = append(axes, coordinates[at])
		coordinates = slices.Delete(coordinates, at, at+1)
	}
	return axes
}
