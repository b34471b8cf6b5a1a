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

// Input says where one part of a case came from.
type Input struct {
	// Role is "matrix", "measurements", "first guess", "truth", "regions", "ensemble" or "previous".
	Role string `json:"role"`
	Path string `json:"path"`
	// Name is the variable, sheet or column, if one was chosen.
	Name   string `json:"name,omitempty"`
	SHA256 string `json:"sha256"`
}

type source struct {
	Input
	digest func() (string, error)
}

// Inputs lists the files that [Load] read. With Files.Digest it waits for their digests, so it is best called
// after solving. Without, SHA256 is empty.
func (c *Case) Inputs() ([]Input, error) {
	inputs := make([]Input, len(c.sources))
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
	if err := l.coordinates(ctx, &parts); err != nil {
		return nil, err
	}
	if err := l.measurements(ctx, files.Measurements, &parts); err != nil {
		if files.Measurements != "" && dataset.Rank(parts.Matrix.Shape) == 1 && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%w (%s is a single column: if it holds the measurements, name the matrix first)", err, parts.Matrix.Name)
		}
		return nil, err
	}
	if parts.FirstGuess, err = l.profile(ctx, "first guess", files.FirstGuess); err != nil {
		return nil, err
	}
	if parts.Truth, err = l.profile(ctx, "truth", files.Truth); err != nil {
		return nil, err
	}
	if parts.Regions, err = l.profile(ctx, "regions", files.Regions); err != nil {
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
		c.sources = append(c.sources, source{Input: Input{Role: "previous", Path: c.Previous.Name, SHA256: c.Previous.digest}})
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
	l.sources = append(l.sources, source{Input: Input{Role: role, Path: file.Path, Name: name}})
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
				return v.Type.Numeric() && dataset.Rank(v.Shape) >= 2 && table.ArrayRole(base) != table.Times && !strings.HasSuffix(base, "_bounds") && !strings.HasSuffix(base, "_bnds")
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

// coordinates reads the vectors beside the matrix that are named like axes.
func (l *loader) coordinates(ctx context.Context, parts *Parts) error {
	file := l.open[l.sources[0].Path]
	group, _ := format.BaseName(l.sources[0].Name)
	for _, v := range file.Filter(func(v dataset.Variable) bool {
		return !file.IsTable() && dataset.Rank(v.Shape) <= 1 && v.Type != dataset.Other
	}) {
		parent, base := format.BaseName(v.Name)
		if parent != group || axisName(base) == "" || slices.Contains(v.Shape, 0) {
			continue
		}
		// One that cannot be read may describe the readings, whose own reader then says what is wrong with it.
		if axis, err := file.Coordinate(ctx, v.Name); err == nil {
			axis.Name = base
			parts.Coordinates = append(parts.Coordinates, axis)
		}
	}
	return ctx.Err()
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
	}
	l.record("measurements", file, name)
	parts.MeasurementsName = file.Spec(name)
	parts.Measurements, err = file.Measurements(ctx, name)
	return err
}

// profile reads a first guess, a truth or regions. In a table with a column of values, such as an earlier estimate, it is that column.
func (l *loader) profile(ctx context.Context, role, spec string) (Part, error) {
	if spec == "" {
		return Part{}, nil
	}
	file, name, err := l.file(ctx, spec)
	if err != nil {
		return Part{}, err
	}
	l.record(role, file, name)
	if file.IsTable() {
		if m, err := file.Measurements(ctx, name); err == nil {
			return Part{&dataset.Array{Shape: []int{len(m.Value)}, Data: m.Value, Rows: m}, file.Spec(name)}, nil
		}
	}
	array, err := file.Array(ctx, name)
	return Part{array, file.Spec(name)}, err
}
