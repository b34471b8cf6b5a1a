package format

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/flexpart"
	"github.com/retrodict/retrodict/format/footprint"
	"github.com/retrodict/retrodict/format/netcdf"
)

var (
	// ErrRun says that a transport run was given where an array is needed.
	ErrRun = errors.New("this is the output of a transport run, from which a matrix must first be built")
	// ErrBackward and ErrForward say that a run goes the other way than is needed.
	ErrBackward = errors.New("this is a backward run, from a sample, where forward runs from the source are needed")
	ErrForward  = errors.New("this is a forward run, from a source; give backward runs, one for each sample")
)

// grids is the content of a file that holds nothing but a transport run. One of the two is set.
type grids struct {
	forward  *dataset.Run
	backward *dataset.Backward
}

func (grids) Variables() []dataset.Variable { return []dataset.Variable{{Type: dataset.Other}} }

func (grids) Read(context.Context, string) (*dataset.Array, error) {
	return nil, ErrRun
}

// IsRun reports whether the file is the gridded output of a transport model, forward or backward.
func (f *File) IsRun() bool {
	if file, ok := f.content.(*netcdf.File); ok {
		return flexpart.Recognise(file) || footprint.Recognise(file)
	}
	_, ok := f.content.(grids)
	return ok
}

// IsBackward reports whether the file is a transport run that went back in time.
func (f *File) IsBackward() bool {
	if file, ok := f.content.(*netcdf.File); ok {
		return flexpart.Recognise(file) && flexpart.IsBackward(file) || footprint.Recognise(file)
	}
	content, _ := f.content.(grids)
	return content.backward != nil
}

// IsFootprint reports whether the file holds backward runs as footprints: mole fractions per unit of surface flux.
func (f *File) IsFootprint() bool {
	file, ok := f.content.(*netcdf.File)
	return ok && footprint.Recognise(file)
}

// Run returns the forward run in the file. Its fields can be read until the file is closed.
func (f *File) Run(ctx context.Context) (run *dataset.Run, err error) {
	switch err = f.checkRun("give HYSPLIT cdump or FLEXPART NetCDF files"); {
	case err != nil:
	case f.IsBackward():
		err = ErrBackward
	default:
		if content, ok := f.content.(grids); ok {
			return content.forward, nil
		}
		run, err = flexpart.Open(ctx, f.content.(*netcdf.File))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, err)
	}
	return run, nil
}

// Backward returns the backward run in the file. Its fields can be read until the file is closed.
func (f *File) Backward(ctx context.Context) (run *dataset.Backward, err error) {
	file, isNetCDF := f.content.(*netcdf.File)
	switch err = f.checkRun("give FLEXPART NetCDF, SRM, HYSPLIT cdump, STILT or NAME files, or name the axes of a bare array"); {
	case err != nil:
	case !f.IsBackward():
		err = ErrForward
	case !isNetCDF:
		run = f.content.(grids).backward
	case f.IsFootprint():
		run, err = footprint.Open(ctx, file, filepath.Base(f.Path))
	default:
		run, err = flexpart.OpenBackward(ctx, file)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, err)
	}
	return run, nil
}

// checkRun refuses what is no run, and grids that are not of true longitude and latitude.
func (f *File) checkRun(advice string) error {
	if file, ok := f.content.(*netcdf.File); ok {
		has := func(names ...string) bool {
			return slices.ContainsFunc(file.Variables(), func(v dataset.Variable) bool { return slices.Contains(names, v.Name) })
		}
		if has("rotated_pole", "rotated_latitude_longitude", "rlon") {
			return dataset.Unsupported("the grid has a rotated pole, as FLEXPART-COSMO's does; interpolate it to true longitude and latitude, for example with cdo remapbil")
		} else if has("XLONG", "XLONG_CORNER") {
			return dataset.Unsupported("the grid is in a map projection, as FLEXPART-WRF's is; interpolate it to longitude and latitude, in the layout of FLEXPART's own NetCDF files")
		}
	}
	if !f.IsRun() {
		return fmt.Errorf("this is %s, not a transport run, or else its header is damaged or cut short; %s", f.Format, advice)
	}
	return nil
}
