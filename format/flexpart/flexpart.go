// Package flexpart reads the gridded NetCDF output of FLEXPART's forward and backward runs.
package flexpart

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/netcdf"
	"github.com/retrodict/retrodict/internal/cell"
)

// Recognise reports whether a NetCDF file is FLEXPART's.
func Recognise(file *netcdf.File) bool {
	return slices.ContainsFunc(file.Variables(), func(v dataset.Variable) bool { return v.Name == "RELXMASS" || v.Name == "spec001_mr" })
}

// IsBackward reports whether a run went back in time.
func IsBackward(file *netcdf.File) bool {
	_, direction := file.Attribute("", "ldirect")
	return len(direction) > 0 && direction[0] < 0
}

// header is what forward and backward files have in common.
type header struct {
	file   *netcdf.File
	shapes map[string][]int
	mesh   dataset.Mesh
	// stamps are the times of the output.
	stamps []time.Time
	points []point
	// masses holds what each point released, species by species.
	masses []float64
	// ages and fields are the lengths of the axes nageclass and pointspec.
	ages, fields int
}

// point is one entry of the file RELEASES. What the output does not record is NaN.
type point struct {
	name string
	dataset.Period
	west, east, south, north, bottom, top float64
}

func (p point) centre() (lon, lat float64) {
	return short((p.west + p.east) / 2), short((p.south + p.north) / 2)
}

// short drops the digits that float32 added to a coordinate.
func short(degrees float64) float64 { return math.Round(degrees*1e4) / 1e4 }

func readHeader(ctx context.Context, file *netcdf.File) (*header, error) {
	h := &header{file: file, shapes: map[string][]int{}}
	for _, v := range file.Variables() {
		h.shapes[v.Name] = v.Shape
	}
	lists := map[string][]float64{}
	for _, name := range [...]string{"longitude", "latitude", "height", "time", "RELSTART", "RELEND", "RELXMASS"} {
		array, err := file.Read(ctx, name)
		if err != nil {
			return nil, fmt.Errorf("%w, which FLEXPART's gridded output has; give a grid_conc or grid_time file", err)
		}
		if len(array.Data) == 0 || slices.ContainsFunc(array.Data, func(v float64) bool { return !(math.Abs(v) < math.MaxFloat32) }) {
			return nil, dataset.Malformed("%s is empty or has gaps; check that the run finished", name)
		}
		lists[name] = array.Data
	}
	h.mesh.Tops, h.masses = lists["height"], lists["RELXMASS"]
	var errs [3]error
	// The coordinates stay right when a file is cut down, and its attributes do not.
	h.mesh.Lon, errs[0] = dataset.EvenAxis(lists["longitude"], h.number("", "dxout", 0))
	h.mesh.Lat, errs[1] = dataset.EvenAxis(lists["latitude"], h.number("", "dyout", 0))
	errs[2] = h.readTimes(ctx, lists["time"], lists["RELSTART"], lists["RELEND"])
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	if terrain, err := file.Read(ctx, "ORO"); err == nil && len(terrain.Data) == h.mesh.Lon.Count*h.mesh.Lat.Count {
		h.mesh.Terrain = terrain.Data
	}
	h.placePoints(ctx)
	return h, h.checkShape()
}

// number returns a numeric attribute, or the given value if there is none.
func (h *header) number(variable, attribute string, absent float64) float64 {
	_, numbers := h.file.Attribute(variable, attribute)
	return append(numbers, absent)[0]
}

// seconds returns the length that an attribute gives, which a backward run writes as negative. It is -1 if there is none.
func (h *header) seconds(attribute string) time.Duration {
	if length := math.Abs(h.number("", attribute, math.NaN())); length < 1e9 {
		return time.Duration(length) * time.Second
	}
	return -1
}

func (h *header) readTimes(ctx context.Context, stamps, starts, ends []float64) (err error) {
	if h.stamps, err = h.file.Times(ctx, "time"); err != nil {
		return err
	}
	units, _ := h.file.Attribute("time", "units")
	origins, err := cell.FromCF([]float64{0}, units, "proleptic_gregorian")
	if err != nil || h.seconds("loutaver") < 0 || len(starts) != len(ends) {
		return dataset.Malformed("the file lacks the units of time, the attribute loutaver or the end of a release; give it as FLEXPART wrote it")
	}
	origin := origins[0]
	// A backward run counts from its end, even where the units name its beginning.
	date, _ := h.file.Attribute("", "iedate")
	clock, _ := h.file.Attribute("", "ietime")
	if end, err := time.Parse("20060102150405", date+clock); err == nil && IsBackward(h.file) && stamps[0] < 0 && end.After(origin) {
		for i := range h.stamps {
			h.stamps[i] = h.stamps[i].Add(end.Sub(origin))
		}
		origin = end
	}
	for i, start := range starts {
		from, to := min(start, ends[i]), max(start, ends[i])
		h.points = append(h.points, point{Period: dataset.Period{Start: origin.Add(time.Duration(from) * time.Second), End: origin.Add(time.Duration(to) * time.Second)}})
	}
	return nil
}

func (h *header) placePoints(ctx context.Context) {
	list := func(name string) []float64 {
		if array, err := h.file.Read(ctx, name); err == nil && len(array.Data) == len(h.points) {
			return array.Data
		}
		return slices.Repeat([]float64{math.NaN()}, len(h.points))
	}
	west, east, south, north, bottom, top := list("RELLNG1"), list("RELLNG2"), list("RELLAT1"), list("RELLAT2"), list("RELZZ1"), list("RELZZ2")
	names, err := h.file.Read(ctx, "RELCOM")
	for i := range h.points {
		p := &h.points[i]
		p.west, p.east, p.south, p.north, p.bottom, p.top = west[i], west[i]+math.Remainder(east[i]-west[i], 360), south[i], north[i], short(bottom[i]), short(top[i])
		if err == nil && len(names.Words) == len(h.points) {
			p.name = names.Words[i]
		}
	}
}

func (h *header) checkShape() error {
	shape, points := h.shapes["spec001_mr"], len(h.points)
	if shape == nil {
		return dataset.Unsupported("the file has no concentrations (spec001_mr); run FLEXPART with IOUT=1 or 3")
	}
	if len(shape) != 6 || len(h.masses)%points != 0 || shape[1] != points && shape[1] != 1 ||
		!slices.Equal(shape[2:], []int{len(h.stamps), len(h.mesh.Tops), h.mesh.Lat.Count, h.mesh.Lon.Count}) {
		return dataset.Malformed("spec001_mr is %s, which does not fit the grid and the releases; give the file as FLEXPART wrote it", dataset.ShapeString(shape))
	}
	if h.mesh.Tops[0] <= 0 || !slices.IsSorted(h.mesh.Tops) || len(slices.Compact(slices.Clone(h.mesh.Tops))) < len(h.mesh.Tops) {
		return dataset.Malformed("the tops of the layers, %v, do not rise; give the file as FLEXPART wrote it", h.mesh.Tops)
	}
	h.ages, h.fields = shape[0], shape[1]
	return nil
}

// eachSpecies calls visit for each species that has fields, with their name, such as "spec001", and the mass of each point.
func (h *header) eachSpecies(visit func(variable string, tracer dataset.Tracer, masses []float64)) {
	for k := range len(h.masses) / len(h.points) {
		variable := fmt.Sprintf("spec%03d", k+1)
		if !slices.Equal(h.shapes[variable+"_mr"], h.shapes["spec001_mr"]) {
			continue
		}
		name, _ := h.file.Attribute(variable+"_mr", "long_name")
		// A species that does not decay has a negative rate.
		decay := max(0, h.number(variable+"_mr", "decay", math.NaN()))
		visit(variable, dataset.Tracer{Species: cmp.Or(name, variable), Decay: decay}, h.masses[k*len(h.points):][:len(h.points)])
	}
}
