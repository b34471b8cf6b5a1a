package flexpart

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/netcdf"
	"github.com/retrodict/retrodict/internal/cell"
)

// fieldUnit is what FLEXPART's fields count, as a share of the unit of RELXMASS: ng for kg.
const fieldUnit = 1e-12

type forward struct {
	*header
	run dataset.Run
	// sources says, for each release, where its fields are.
	sources []source
}

type source struct {
	species string
	// field is the position on the axis pointspec.
	field int
}

// Open describes the forward run in a file, which it goes on reading. Each release point is a release of its own, unless the
// run kept one field for all. Age classes are added up.
func Open(ctx context.Context, file *netcdf.File) (*dataset.Run, error) {
	h, err := readHeader(ctx, file)
	if err != nil {
		return nil, err
	}
	if h.mesh.Lon.Step < 0 || h.mesh.Lat.Step < 0 {
		return nil, dataset.Unsupported("the grid's coordinates fall; give the file as FLEXPART wrote it")
	}
	o := &forward{header: h}
	o.run = dataset.Run{Mesh: h.mesh, Field: o.field, PerKilogram: h.number("", "ind_receptor", 1) == 2, WeighedByDensity: h.number("", "ind_source", 1) == 2,
		HasDeposition: h.shapes["WD_spec001"] != nil || h.shapes["DD_spec001"] != nil}
	// Each time is the end of a mean over loutaver seconds.
	averaged := h.seconds("loutaver")
	for i, end := range h.stamps {
		start := end.Add(-averaged)
		if i > 0 && start.Before(h.stamps[i-1]) {
			return nil, dataset.Malformed("the output periods overlap at %s; give the file as FLEXPART wrote it", cell.Stamp(end))
		}
		o.run.Periods = append(o.run.Periods, dataset.Period{Start: start, End: end})
	}
	if h.eachSpecies(o.addReleases); len(o.sources) == 0 {
		return nil, dataset.Malformed("nothing was released (RELXMASS is 0); give each release a mass")
	}
	return &o.run, nil
}

func (o *forward) addReleases(variable string, tracer dataset.Tracer, masses []float64) {
	first := len(o.sources)
	for i, p := range o.points {
		if masses[i] <= 0 {
			continue
		}
		release := dataset.Release{Tracer: tracer, Period: p.Period, Amount: masses[i], Name: p.name, Bottom: p.bottom, Top: p.top}
		release.Lon, release.Lat = p.centre()
		if o.fields < len(o.points) && len(o.sources) > first { // without IOUTPUTFOREACHRELEASE, all points share one field
			o.run.Releases[first] = o.run.Releases[first].Merged(release)
			continue
		}
		o.run.Releases, o.sources = append(o.run.Releases, release), append(o.sources, source{variable, min(i, o.fields-1)})
	}
}

func (o *forward) field(ctx context.Context, release, period, layer int, cells []int) ([]float64, error) {
	s := o.sources[release]
	if layer != dataset.Ground {
		return o.sum(ctx, []string{s.species + "_mr"}, cells, s.field, period, layer)
	}
	names := []string{"WD_" + s.species, "DD_" + s.species}
	deposit, err := o.sum(ctx, names, cells, s.field, period)
	if err != nil || period == 0 {
		return deposit, err
	}
	before, err := o.sum(ctx, names, cells, s.field, period-1)
	if err != nil {
		return nil, err
	}
	// The deposit adds up from the start of the run, and decays by one output step after each output. What fell since has not decayed yet.
	left := 1.0
	if decay := o.run.Releases[release].Decay; decay > 0 {
		left = math.Exp(-decay * o.stamps[period].Sub(o.stamps[period-1]).Seconds())
	}
	for k := range deposit {
		deposit[k] = max(0, deposit[k]-left*before[k]) // rounding may leave a little less than nothing
	}
	return deposit, nil
}

// sum adds up one plane of some variables over the age classes. Only the rows of the grid between the first cell and the last are read.
func (o *forward) sum(ctx context.Context, names []string, cells []int, plane ...int) ([]float64, error) {
	values := make([]float64, len(cells))
	if len(cells) == 0 {
		return values, nil
	}
	width := o.run.Lon.Count
	top := cells[0] / width
	height := cells[len(cells)-1]/width - top + 1
	for _, name := range names {
		for age := 0; age < o.ages && o.shapes[name] != nil; age++ { // a run may have only one kind of deposition
			start := slices.Concat([]int{age}, plane, []int{top, 0})
			block, err := o.file.ReadBlock(ctx, name, start, append(slices.Repeat([]int{1}, len(start)-2), height, width))
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			for k, number := range cells {
				values[k] += fieldUnit * block[number-top*width]
			}
		}
	}
	return values, nil
}
