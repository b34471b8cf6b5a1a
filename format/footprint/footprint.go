// Package footprint reads the NetCDF footprints of STILT, and those of NAME and FLEXPART as openghg and the PARIS project store them.
// A footprint is a mole fraction at a receptor per unit of surface flux in each cell.
package footprint

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/netcdf"
)

// Recognise reports whether a NetCDF file holds footprints.
func Recognise(file *netcdf.File) bool { return find(file).Name != "" }

func find(file *netcdf.File) dataset.Variable {
	for _, v := range file.Variables() {
		if v.Name == "foot" && len(v.Shape) >= 2 || (v.Name == "fp" || v.Name == "srr") && len(v.Shape) >= 3 {
			return v
		}
	}
	return dataset.Variable{}
}

// footprints is the variable of a file, with the positions of its axes.
type footprints struct {
	file *netcdf.File
	dataset.Variable
	lon, lat, time, back int
	// times is nil where there is no such axis.
	times []time.Time
}

// Open describes the footprints in a file, which it goes on reading. Its name is needed because STILT records the receptor nowhere else.
func Open(ctx context.Context, file *netcdf.File, name string) (*dataset.Backward, error) {
	run, err := open(ctx, file, find(file), name)
	for _, v := range file.Variables() {
		if err == nil && run.Source == dataset.MoleFlux && (v.Name == withResidual || v.Name == "fp_time_resolved") {
			run.Resolve = func(ctx context.Context) (*dataset.Backward, error) { return open(ctx, file, v, name) }
		}
	}
	return run, err
}

func open(ctx context.Context, file *netcdf.File, v dataset.Variable, name string) (*dataset.Backward, error) {
	f := &footprints{file: file, Variable: v, lon: -1, lat: -1, time: -1, back: -1}
	run := &dataset.Backward{}
	for k, dimension := range file.Dimensions(f.Name) {
		var err error
		switch strings.ToLower(dimension) {
		case "lon", "longitude":
			f.lon = k
			run.Lon, err = readAxis(ctx, file, dimension)
		case "lat", "latitude":
			f.lat = k
			run.Lat, err = readAxis(ctx, file, dimension)
		case "time":
			f.time = k
			if f.times, err = file.Times(ctx, dimension); err == nil && (len(f.times) != f.Shape[k] || len(f.times) == 0 || slices.ContainsFunc(f.times, time.Time.IsZero)) {
				err = dataset.Malformed("some times are missing; check that the run finished")
			}
		default:
			if dimension == hoursBack && v.Name != find(file).Name {
				f.back = k
			} else if f.Shape[k] != 1 {
				err = dataset.Unsupported("footprints must lie on axes of longitude, latitude and time; regrid the file")
			}
		}
		if err != nil {
			return nil, fmt.Errorf("the axis %s of %s: %w", dimension, f.Name, err)
		}
	}
	if min(f.lon, f.lat) < 0 || run.Lon.Count != f.Shape[f.lon] || run.Lat.Count != f.Shape[f.lat] || f.time < 0 && f.Name != "foot" {
		return nil, dataset.Malformed("%s lacks an axis of longitude, latitude or time; give the file as the model wrote it", f.Name)
	}
	if f.Name == "foot" {
		return run, f.describeSTILT(run, name)
	}
	return run, f.describeSeries(ctx, run, name)
}

func readAxis(ctx context.Context, file *netcdf.File, name string) (dataset.Axis, error) {
	centres, err := file.Read(ctx, name)
	if err != nil {
		return dataset.Axis{}, err
	}
	return dataset.EvenAxis(centres.Data, 0)
}

// read returns the planes of some consecutive times, each with all its hours back. Cells without a value count as 0.
func (f *footprints) read(ctx context.Context, first, count int) ([]plane, error) {
	start, shape := make([]int, len(f.Shape)), slices.Clone(f.Shape)
	if f.time >= 0 {
		start[f.time], shape[f.time] = first, count
	}
	places, values, err := f.file.ReadNonzero(ctx, f.Name, start, shape)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name, err)
	}
	index := func(axis int) func(place int32) int32 {
		if axis < 0 {
			return func(int32) int32 { return 0 }
		}
		stride, _ := dataset.Count(shape[axis+1:])
		return func(place int32) int32 { return place / int32(stride) % int32(shape[axis]) }
	}
	lonOf, latOf, timeOf, backOf := index(f.lon), index(f.lat), index(f.time), index(f.back)
	depth := f.depth()
	planes := make([]plane, count*depth)
	for k, place := range places {
		if p := &planes[int(timeOf(place))*depth+int(backOf(place))]; !math.IsNaN(float64(values[k])) {
			p.cells, p.values = append(p.cells, latOf(place)*int32(shape[f.lon])+lonOf(place)), append(p.values, values[k])
		}
	}
	return planes, nil
}

// together returns how many times are read at once.
func (f *footprints) together() int {
	return max(1, netcdf.NonzeroBlock/(f.Shape[f.lon]*f.Shape[f.lat]*f.depth()))
}

// depth returns how many planes a time has.
func (f *footprints) depth() int {
	if f.back < 0 {
		return 1
	}
	return f.Shape[f.back]
}

type plane struct {
	cells  []int32
	values []float32
}
