// Package flexpart reads the gridded NetCDF output of FLEXPART's forward runs.
package flexpart

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/netcdf"
	"github.com/retrodict/retrodict/internal/cell"
)

// fieldUnit is what FLEXPART's fields count, as a share of the unit of RELXMASS: ng for kg.
const fieldUnit = 1e-12

// Recognise reports whether a NetCDF file is FLEXPART's.
func Recognise(file *netcdf.File) bool {
	return slices.ContainsFunc(file.Variables(), func(v dataset.Variable) bool { return v.Name == "RELXMASS" || v.Name == "spec001_mr" })
}

type output struct {
	file   *netcdf.File
	shapes map[string][]int
	run    dataset.Run
	// sources says, for each release, which species and which positions on the axis pointspec make it up.
	sources []source
	ages    int
}

type source struct {
	species string
	points  []int
}

// Open describes the run in a file, which it goes on reading. Release points that share a period, such as
// several heights, count as one release, and age classes are added up.
func Open(ctx context.Context, file *netcdf.File) (*dataset.Run, error) {
	if _, direction := file.Attribute("", "ldirect"); len(direction) > 0 && direction[0] < 0 {
		return nil, dataset.Unsupported("this is a backward run; give forward runs (LDIRECT=1)")
	}
	o := &output{file: file, shapes: map[string][]int{}}
	for _, v := range file.Variables() {
		o.shapes[v.Name] = v.Shape
	}
	lists := map[string][]float64{}
	for _, name := range [...]string{"longitude", "latitude", "height", "time", "RELSTART", "RELEND", "RELXMASS"} {
		array, err := file.Read(ctx, name)
		if err != nil {
			return nil, fmt.Errorf("%w, which FLEXPART's gridded output has; give a grid_conc file", err)
		}
		if len(array.Data) == 0 || slices.ContainsFunc(array.Data, func(v float64) bool { return !(math.Abs(v) < math.MaxFloat32) }) {
			return nil, dataset.Malformed("%s is empty or has gaps; check that the run finished", name)
		}
		lists[name] = array.Data
	}
	o.run.Tops = lists["height"]
	var errs [3]error
	o.run.Lon, errs[0] = o.axis(lists["longitude"], "dxout")
	o.run.Lat, errs[1] = o.axis(lists["latitude"], "dyout")
	errs[2] = o.findPeriods(lists["time"])
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	if err := o.findReleases(o.times(lists["RELSTART"]), o.times(lists["RELEND"]), lists["RELXMASS"]); err != nil {
		return nil, err
	}
	o.run.HasDeposition = o.shapes["WD_spec001"] != nil || o.shapes["DD_spec001"] != nil
	o.run.Field = o.field
	return &o.run, nil
}

// axis goes by the coordinates, which stay right when a file is cut down and its attributes do not.
func (o *output) axis(centres []float64, stepAttribute string) (dataset.Axis, error) {
	last := len(centres) - 1
	axis := dataset.Axis{First: centres[0], Step: (centres[last] - centres[0]) / float64(last), Count: len(centres)}
	if _, step := o.file.Attribute("", stepAttribute); last == 0 && len(step) > 0 {
		axis.Step = step[0]
	}
	for i, centre := range centres {
		if !(axis.Step > 0 && math.Abs(axis.First+float64(i)*axis.Step-centre) < axis.Step/20) {
			return axis, dataset.Unsupported("the grid does not rise in even steps; give the file as FLEXPART wrote it")
		}
	}
	return axis, nil
}

// times returns the times of seconds since the run began, or nil if the file does not say when that was.
func (o *output) times(seconds []float64) []time.Time {
	units, _ := o.file.Attribute("time", "units")
	_, origin, _ := strings.Cut(units, " since ")
	times, _ := cell.FromUnits(seconds, "seconds since "+origin)
	return times
}

// findPeriods takes each time as the end of a mean over loutaver seconds.
func (o *output) findPeriods(stamps []float64) error {
	units, _ := o.file.Attribute("time", "units")
	ends, ok := cell.FromUnits(stamps, units)
	_, averaged := o.file.Attribute("", "loutaver")
	if !ok || len(averaged) == 0 || !(averaged[0] >= 0 && averaged[0] < 1e9) {
		return dataset.Malformed("the file lacks the units of time, or the attribute loutaver; give it as FLEXPART wrote it")
	}
	for i, end := range ends {
		start := end.Add(-time.Duration(averaged[0]) * time.Second)
		if i > 0 && start.Before(ends[i-1]) {
			return dataset.Malformed("the output periods overlap at %s; give the file as FLEXPART wrote it", cell.Stamp(end))
		}
		o.run.Periods = append(o.run.Periods, dataset.Period{Start: start, End: end})
	}
	return nil
}

func (o *output) findReleases(starts, ends []time.Time, masses []float64) error {
	shape, points := o.shapes["spec001_mr"], len(starts)
	if shape == nil {
		return dataset.Unsupported("the file has no concentrations (spec001_mr); run FLEXPART with IOUT=1 or 3")
	}
	if len(shape) != 6 || len(ends) != points || len(masses)%points != 0 || shape[1] != points && shape[1] != 1 ||
		!slices.Equal(shape[2:], []int{len(o.run.Periods), len(o.run.Tops), o.run.Lat.Count, o.run.Lon.Count}) {
		return dataset.Malformed("spec001_mr is %s, which does not fit the grid and the releases; give the file as FLEXPART wrote it", dataset.ShapeString(shape))
	}
	o.ages = shape[0]
	if shape[1] < points { // without IOUTPUTFOREACHRELEASE, all points share one field
		starts = slices.Repeat([]time.Time{slices.MinFunc(starts, time.Time.Compare)}, points)
		ends = slices.Repeat([]time.Time{slices.MaxFunc(ends, time.Time.Compare)}, points)
	}
	for k := range len(masses) / points {
		species := fmt.Sprintf("spec%03d", k+1)
		name, _ := o.file.Attribute(species+"_mr", "long_name")
		index := map[dataset.Period]int{}
		for point, mass := range masses[k*points:][:points] {
			if mass <= 0 || o.shapes[species+"_mr"] == nil {
				continue
			}
			period := dataset.Period{Start: starts[point], End: ends[point]}
			at, seen := index[period]
			if !seen {
				at, index[period] = len(o.sources), len(o.sources)
				o.run.Releases = append(o.run.Releases, dataset.Release{Species: cmp.Or(name, species), Period: period})
				o.sources = append(o.sources, source{species: species})
			}
			o.run.Releases[at].Amount += mass
			if !seen || shape[1] == points {
				o.sources[at].points = append(o.sources[at].points, min(point, shape[1]-1))
			}
		}
	}
	if len(o.sources) == 0 {
		return dataset.Malformed("nothing was released (RELXMASS is 0); give each release a mass")
	}
	return nil
}

func (o *output) field(ctx context.Context, release, period, layer int, cells []int) ([]float64, error) {
	values, s := make([]float64, len(cells)), o.sources[release]
	if len(cells) == 0 {
		return values, nil
	}
	// Only the rows of the grid between the first cell and the last are read.
	width := o.run.Lon.Count
	top := cells[0] / width
	height := cells[len(cells)-1]/width - top + 1
	add := func(name string, factor float64, at ...int) error {
		if o.shapes[name] == nil { // a run may have only one kind of deposition
			return nil
		}
		for age := range o.ages {
			for _, point := range s.points {
				start := slices.Concat([]int{age, point}, at, []int{top, 0})
				block, err := o.file.ReadBlock(ctx, name, start, append(slices.Repeat([]int{1}, len(start)-2), height, width))
				if err != nil {
					return fmt.Errorf("%s: %w", name, err)
				}
				for k, number := range cells {
					values[k] += factor * block[number-top*width]
				}
			}
		}
		return nil
	}
	if layer != dataset.Ground {
		return values, add(s.species+"_mr", fieldUnit, period, layer)
	}
	for _, name := range [...]string{"WD_" + s.species, "DD_" + s.species} { // both add up from the start of the run
		err := add(name, fieldUnit, period)
		if err == nil && period > 0 {
			err = add(name, -fieldUnit, period-1)
		}
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}
