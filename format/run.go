package format

import (
	"context"
	"errors"
	"fmt"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/flexpart"
	"github.com/retrodict/retrodict/format/netcdf"
)

// ErrRun says that a transport run was given where an array is needed.
var ErrRun = errors.New("this is the grid of a transport run; make a matrix of such files with: retrodict matrix GRID... --at MEASUREMENTS")

// grids is the content of a file that holds nothing but a transport run.
type grids struct{ run *dataset.Run }

func (grids) Variables() []dataset.Variable { return []dataset.Variable{{Type: dataset.Other}} }

func (grids) Read(context.Context, string) (*dataset.Array, error) {
	return nil, ErrRun
}

// IsRun reports whether the file is the gridded output of HYSPLIT or FLEXPART.
func (f *File) IsRun() bool {
	if file, ok := f.content.(*netcdf.File); ok {
		return flexpart.Recognise(file)
	}
	_, ok := f.content.(grids)
	return ok
}

// Run returns the transport run in the file. Its fields can be read until the file is closed.
func (f *File) Run(ctx context.Context) (*dataset.Run, error) {
	switch content := f.content.(type) {
	case grids:
		return content.run, nil
	case *netcdf.File:
		run, err := flexpart.Open(ctx, content)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.Path, err)
		}
		return run, nil
	}
	return nil, fmt.Errorf("%s: this is %s, not a transport run; give HYSPLIT cdump or FLEXPART NetCDF files", f.Path, f.Format)
}
