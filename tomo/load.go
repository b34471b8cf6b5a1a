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

// Origin says how a scan was read.
type Origin struct {
	// Stacked says that the sinogram had three axes.
	Stacked bool
	// DataExchange says that it came from such a file. Those state no axis, so [FindAxis] is due.
	DataExchange bool
	// Inputs have the roles "sinogram", "angles", "dark" and "flat".
	Inputs   []dataset.Input
	Warnings []retrodict.Warning
}

// Loaded is a scan that was read from files.
type Loaded struct {
	// Scan has the geometry of [NewScan], with the angles that were read.
	*Scan
	Origin
}

// Load reads a whole scan, and turns raw counts into line integrals.
func Load(ctx context.Context, files Files) (*Loaded, error) {
	l, err := Open(ctx, files)
	if err != nil {
		return nil, err
	}
	defer l.Close()
	sinograms, err := l.Read(ctx, 0, l.Slices)
	if err = cmp.Or(err, l.Digest()); err != nil {
		return nil, err
	}
	return &Loaded{&Scan{l.Geometry, sinograms}, l.Origin}, nil
}

// Opened is a volume that stays in its files, which are open until [Opened.Close].
type Opened struct {
	// Volume has the geometry of [NewScan], with the angles that were read.
	*Volume
	// Origin has the SHA256 of its inputs only after [Opened.Digest].
	Origin
	files map[string]*openFile
}

type openFile struct {
	*format.File
	digest func() (string, error)
}

// Open is [Load] for a scan of any size: its slices are read as they are needed.
func Open(ctx context.Context, files Files) (*Opened, error) {
	l := &Opened{files: map[string]*openFile{}}
	if err := l.prepare(ctx, files); err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

// Close releases the files.
func (l *Opened) Close() {
	for _, file := range l.files {
		file.Close()
	}
}

// Digest waits for the SHA256 of the inputs, whose computing [Open] has started.
func (l *Opened) Digest() (err error) {
	for i, input := range l.Inputs {
		if l.Inputs[i].SHA256, err = l.files[input.Path].digest(); err != nil {
			return err
		}
	}
	return nil
}

func (l *Opened) prepare(ctx context.Context, files Files) error {
	if files.Stack != "" && files.Stack != Sinograms && files.Stack != Projections {
		return fmt.Errorf("a stack holds %s or %s, not %q", Sinograms, Projections, files.Stack)
	}
	file, name, err := l.open(ctx, files.Sinogram)
	if err != nil {
		return err
	}
	own, ownAngles := exchange{file}, files.Angles == ""
	if l.DataExchange = own.find(exchangeData) != "" && (name == "" || strings.TrimPrefix(name, "/") == exchangeData); l.DataExchange {
		if err := own.complete(ctx, &files); err != nil {
			return err
		}
	}
	if files.Dark != "" && files.Flat == "" {
		return errors.New("a dark field needs a flat field too: give the counts without the object")
	}
	scan, err := l.frames(ctx, "sinogram", files.Sinogram)
	if err != nil {
		return err
	}
	angles, err := l.readAngles(ctx, files.Angles, ownAngles)
	if err != nil {
		return err
	}
	if scan.order, err = l.findOrder(ctx, scan, files, len(angles)); err != nil {
		return fmt.Errorf("%s: %w", files.Sinogram, err)
	}
	l.Stacked = len(scan.shape) == 3
	l.Volume = &Volume{Geometry: NewScan(scan.length(viewAxis), scan.length(columnAxis)).Geometry, Slices: scan.length(sliceAxis), Read: scan.read}
	if angles == nil && l.DataExchange {
		spec, stated, err := own.rotation(ctx, len(l.Angles))
		if err == nil {
			angles, err = l.readAngles(ctx, spec, true)
		}
		if err != nil {
			return fmt.Errorf("%s: the rotation: %w", own.Path, err)
		}
		if !stated {
			l.Warnings = append(l.Warnings, warning("no_angles", "%s states no angles, so its views were taken to run evenly from 0° to 180°, both included", own.Path)...)
		}
	}
	if angles != nil {
		if err := checkAngleCount(scan, len(angles)); err != nil {
			return fmt.Errorf("%s: %w", files.Sinogram, err)
		}
		l.Angles = angles
	}
	if files.Flat != "" {
		return l.normalise(ctx, files, scan)
	}
	return nil
}

// findOrder takes the user's word on the order of the axes, then the file's, and then what the array shows.
func (l *Opened) findOrder(ctx context.Context, scan frames, files Files, angles int) (axisOrder, error) {
	shape := scan.shape
	if l.DataExchange && files.Stack == "" {
		if order, ok := parseAxes(scan.stated, len(shape)); ok && order[viewAxis] != absent {
			return order, nil
		} else if scan.stated != "" && len(shape) == 3 {
			return order, fmt.Errorf("the axes are %q, not theta, y and x, and %w", scan.stated, ErrStackOrder)
		}
		files.Stack = Projections
	}
	if len(shape) == 2 && shape[0] <= linop.MaxRays/shape[1] && files.Flat == "" && (angles == 0 || angles == shape[1]) {
		values, err := scan.block(ctx, []int{0, 0}, shape)
		if err != nil {
			return axisOrder{}, err
		}
		if isTransposed(values, shape[1]) {
			l.Warnings = append(l.Warnings, warning("views_in_columns", "%s has equal sums in its columns, as views do, and was read with one column a view", files.Sinogram)...)
			return axisOrder{absent, 1, 0}, nil
		}
	}
	return orderOf(shape, angles, files.Stack, files.Flat != "")
}

// open returns the file of a spec, which it opens only once, and the name of the array.
func (l *Opened) open(ctx context.Context, spec string) (_ *format.File, name string, err error) {
	path, name := format.Split(spec)
	if l.files[path] == nil {
		file, err := format.Open(ctx, path)
		if err != nil {
			return nil, "", err
		}
		l.files[path] = &openFile{file, file.Digest(ctx)}
	}
	return l.files[path].File, name, nil
}

// frames returns an array whose order is still to be set.
func (l *Opened) frames(ctx context.Context, role, spec string) (frames, error) {
	file, name, err := l.open(ctx, spec)
	if err != nil {
		return frames{}, err
	}
	v, err := file.Variable(ctx, name)
	if err != nil {
		return frames{}, err
	}
	if slices.Contains(v.Shape, 0) {
		return frames{}, fmt.Errorf("%s: the array is empty", spec)
	}
	l.Inputs = append(l.Inputs, dataset.Input{Role: role, Path: file.Path, Name: name})
	stated, _ := file.Attribute(v.Name, "axes")
	return frames{shape: v.Shape, stated: stated,
		block: func(ctx context.Context, start, shape []int) ([]float64, error) {
			return file.Block(ctx, name, start, shape)
		}}, nil
}

// readAngles returns radians, or nil for an empty spec. own says that the scan's file named them, not the user.
func (l *Opened) readAngles(ctx context.Context, spec string, own bool) ([]float64, error) {
	if spec == "" {
		return nil, nil
	}
	degrees, isRange, err := parseRange(spec)
	if !isRange {
		file, name, err := l.open(ctx, spec)
		if err != nil {
			return nil, err
		}
		array, err := file.Array(ctx, name)
		if err != nil {
			return nil, err
		}
		l.Inputs = append(l.Inputs, dataset.Input{Role: "angles", Path: file.Path, Name: name})
		if degrees, err = array.Vector(); err != nil {
			return nil, fmt.Errorf("%s: %w", spec, err)
		}
		if len(degrees) == 0 {
			return nil, fmt.Errorf("%s: the array is empty", spec)
		}
		stated := inRadians(array)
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

// normalise makes the volume turn the counts that it reads into line integrals.
func (l *Opened) normalise(ctx context.Context, files Files, scan frames) error {
	var fields [2]frames
	for i, field := range []struct{ role, spec string }{{"dark", cmp.Or(files.Dark, "0")}, {"flat", files.Flat}} {
		number, err := strconv.ParseFloat(field.spec, 64)
		fields[i].block = func(context.Context, []int, []int) ([]float64, error) { return []float64{number}, nil }
		if err != nil {
			if fields[i], err = l.frames(ctx, field.role, field.spec); err != nil {
				return err
			}
		}
		if err := fields[i].fitTo(scan); err != nil {
			return fmt.Errorf("%s: the %s field %w", field.spec, field.role, err)
		}
	}
	l.Read = func(ctx context.Context, from, to int) ([][]float32, error) {
		darks, darkErr := fields[0].read(ctx, from, to)
		flats, flatErr := fields[1].read(ctx, from, to)
		sinograms, err := scan.read(ctx, from, to)
		err = cmp.Or(darkErr, flatErr, err)
		for i, columns := 0, scan.length(columnAxis); err == nil && i < len(sinograms); i++ {
			dark, flat := meanFrame(darks[i], fields[0].length(columnAxis), columns), meanFrame(flats[i], fields[1].length(columnAxis), columns)
			sinograms[i], err = LineIntegrals(sinograms[i], dark, flat)
			err = cmp.Or(err, ctx.Err())
		}
		return sinograms, err
	}
	return nil
}
