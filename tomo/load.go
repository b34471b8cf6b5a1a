package tomo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format"
	"github.com/retrodict/retrodict/linop"
)

// Files names the arrays of a scan, each as FILE or FILE:NAME.
type Files struct {
	// Sinogram has one row a view, or is a stack. An APS Data Exchange file supplies all that is left empty here.
	Sinogram string
	// Angles is an array of degrees, or FROM:TO:COUNT with TO excluded. Empty means 180° evenly.
	Angles string
	// Flat, if set, says that the sinogram holds raw counts. It and Dark are one frame, several, or a number.
	Dark, Flat string
	// Stack is needed only where neither the angles nor the shape tell which axis of a stack holds the views.
	Stack Stack
}

// Input says where one array of a scan came from.
type Input struct {
	// Role is "sinogram", "angles", "dark" or "flat".
	Role   string `json:"role"`
	Path   string `json:"path"`
	Name   string `json:"name,omitempty"`
	SHA256 string `json:"sha256"`
}

// Loaded is a scan that was read from files.
type Loaded struct {
	// Scan has the geometry of [NewScan], with the angles that were read.
	*Scan
	// Stacked says that the sinogram had three axes.
	Stacked bool
	// DataExchange says that it came from such a file. Those state no axis, so [FindAxis] is due.
	DataExchange bool
	Inputs       []Input
	Warnings     []retrodict.Warning
}

// The arrays of a Data Exchange file.
const (
	exchangeData   = "exchange/data"
	exchangeAngles = "exchange/theta"
	exchangeDark   = "exchange/data_dark"
	exchangeFlat   = "exchange/data_white"
)

// Load reads a scan, and turns raw counts into line integrals.
func Load(ctx context.Context, files Files) (*Loaded, error) {
	l := &loader{files: map[string]*openFile{}, Loaded: &Loaded{}}
	defer l.close()
	ownAngles := files.Angles == ""
	if err := l.completeExchange(ctx, &files); err != nil {
		return nil, err
	}
	if files.Dark != "" && files.Flat == "" {
		return nil, errors.New("a dark field needs a flat field too: give the counts without the object")
	}
	sinogram, err := l.read(ctx, "sinogram", files.Sinogram)
	if err != nil {
		return nil, err
	}
	angles, err := l.readAngles(ctx, files.Angles, ownAngles)
	if err != nil {
		return nil, err
	}
	if shape := sinogram.Shape; len(shape) == 2 && files.Flat == "" && (angles == nil || len(angles) == shape[1]) && isTransposed(sinogram.Data, shape[1]) {
		sinogram = transpose(sinogram)
		l.Warnings = append(l.Warnings, retrodict.Warning{Code: "views_in_columns",
			Message: files.Sinogram + " has equal sums in its columns, as views do, and was read with one column a view"})
	}
	layout, err := layoutOf(sinogram.Shape, len(angles), files.Stack, files.Flat != "")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", files.Sinogram, err)
	}
	l.Scan, l.Stacked = NewScan(layout.views, layout.columns, layout.split(sinogram.Data)...), len(sinogram.Shape) == 3
	if angles != nil {
		l.Angles = angles
	}
	if files.Flat != "" {
		if err := l.normalise(ctx, files, layout); err != nil {
			return nil, err
		}
	}
	for i, input := range l.Inputs {
		if l.Inputs[i].SHA256, err = l.files[input.Path].digest(); err != nil {
			return nil, err
		}
	}
	return l.Loaded, nil
}

// loader opens each file once.
type loader struct {
	*Loaded
	files map[string]*openFile
}

type openFile struct {
	*format.File
	digest func() (string, error)
}

func (l *loader) close() {
	for _, file := range l.files {
		file.Close()
	}
}

func (l *loader) open(ctx context.Context, path string) (*openFile, error) {
	if l.files[path] == nil {
		file, err := format.Open(ctx, path)
		if err != nil {
			return nil, err
		}
		l.files[path] = &openFile{file, file.Digest(ctx)}
	}
	return l.files[path], nil
}

// read returns an array whose entries are in Data.
func (l *loader) read(ctx context.Context, role, spec string) (*dataset.Array, error) {
	path, name := format.Split(spec)
	file, err := l.open(ctx, path)
	if err != nil {
		return nil, err
	}
	array, err := file.Array(ctx, name)
	if err != nil {
		return nil, err
	}
	values, err := array.Values()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", spec, err)
	}
	if len(values) == 0 {
		return nil, fmt.Errorf("%s: the array is empty", spec)
	}
	l.Inputs = append(l.Inputs, Input{Role: role, Path: path, Name: name})
	return &dataset.Array{Shape: array.Shape, Data: values, Unit: array.Unit}, nil
}

func (l *loader) completeExchange(ctx context.Context, files *Files) error {
	path, name := format.Split(files.Sinogram)
	file, err := l.open(ctx, path)
	if err != nil {
		return err
	}
	spec := func(name string) string {
		if slices.ContainsFunc(file.Variables(), func(v dataset.Variable) bool { return v.Name == name }) {
			return file.Spec(name)
		}
		return ""
	}
	if l.DataExchange = spec(exchangeData) != "" && (name == "" || strings.TrimPrefix(name, "/") == exchangeData); !l.DataExchange {
		return nil
	}
	files.Sinogram, files.Stack = spec(exchangeData), cmp.Or(files.Stack, Projections)
	files.Angles, files.Flat = cmp.Or(files.Angles, spec(exchangeAngles)), cmp.Or(files.Flat, spec(exchangeFlat))
	if files.Flat != "" {
		files.Dark = cmp.Or(files.Dark, spec(exchangeDark))
	}
	return nil
}

// readAngles returns radians, or nil for an empty spec. own says that the scan's file named them, not the user.
func (l *loader) readAngles(ctx context.Context, spec string, own bool) ([]float64, error) {
	if spec == "" {
		return nil, nil
	}
	degrees, isRange, err := parseRange(spec)
	if !isRange {
		array, err := l.read(ctx, "angles", spec)
		if err != nil {
			return nil, err
		}
		if degrees, err = array.Vector(); err != nil {
			return nil, fmt.Errorf("%s: %w", spec, err)
		}
		stated := strings.HasPrefix(strings.ToLower(array.Unit), "rad")
		if own && (stated || looksLikeRadians(degrees)) {
			if !stated {
				l.Warnings = append(l.Warnings, retrodict.Warning{Code: "radians", Message: spec + " spans no more than 2π, and was read as radians"})
			}
			return degrees, nil
		}
	}
	if err == nil {
		degrees, err = radians(degrees)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", spec, err)
	}
	return degrees, nil
}

// parseRange reads FROM:TO:COUNT. A number, or text that starts with two, counts as an attempt at one.
func parseRange(spec string) (degrees []float64, isRange bool, err error) {
	var numbers []float64
	for part := range strings.SplitSeq(spec, ":") {
		number, err := strconv.ParseFloat(strings.TrimSpace(part), 64)
		if err != nil && len(numbers) < 2 {
			return nil, false, nil
		}
		numbers = append(numbers, number)
	}
	const mostViews = linop.MaxRays >> 7
	if len(numbers) != 3 || !(numbers[2] >= 1 && numbers[2] <= mostViews) || numbers[2] != float64(int(numbers[2])) {
		return nil, true, fmt.Errorf("a range of angles is FROM:TO:COUNT, with a whole number of views up to %d, such as 0:180:90", mostViews)
	}
	degrees = EvenAngles(numbers[0], numbers[1], int(numbers[2]))
	for i := range degrees {
		degrees[i] /= degree
	}
	return degrees, true, nil
}

func (l *loader) normalise(ctx context.Context, files Files, layout layout) error {
	var fields [2][][]float32
	for i, field := range []struct{ role, spec string }{{"dark", cmp.Or(files.Dark, "0")}, {"flat", files.Flat}} {
		number, err := strconv.ParseFloat(field.spec, 64)
		array := &dataset.Array{Data: []float64{number}}
		if err != nil {
			if array, err = l.read(ctx, field.role, field.spec); err != nil {
				return err
			}
		}
		if fields[i], err = layout.meanFrame(array); err != nil {
			return fmt.Errorf("%s: the %s field %w", field.spec, field.role, err)
		}
	}
	for i, counts := range l.Sinograms {
		var err error
		if l.Sinograms[i], err = LineIntegrals(counts, fields[0][i], fields[1][i]); err != nil || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
	}
	return nil
}
