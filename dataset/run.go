package dataset

import (
	"context"
	"math"
	"slices"
	"time"
)

// Run is the gridded output of a forward transport run.
type Run struct {
	Mesh
	// HasDeposition says that the layer [Ground] is there too.
	HasDeposition bool
	// PerKilogram says that the air's fields are mixing ratios, per kg of air and not per m³.
	PerKilogram bool
	// WeighedByDensity says that each release put out its Amount times the density of the air around it, in kg/m³.
	WeighedByDensity bool
	// Periods are those of the output, in order.
	Periods  []Period
	Releases []Release
	// Field returns what one release caused in some cells, whose numbers rise, during one period: the mean concentration in a layer of
	// air, or what fell on the [Ground], as it fell. Its unit is that of the release, per m³ or per m².
	Field func(ctx context.Context, release, period, layer int, cells []int) ([]float64, error)
}

// Ground is the layer of deposition.
const Ground = -1

// Mesh is the cells of a transport run.
type Mesh struct {
	// Lon and Lat give the centres of the cells, in degrees. Cell (i, j) has the number j·Lon.Count + i.
	Lon, Lat Axis
	// Tops holds the height of the top of each layer of air, in metres, rising. It is nil for one layer of unstated depth.
	Tops []float64
	// Terrain holds each cell's height above the sea in metres, or is nil.
	Terrain []float64
}

// Axis is evenly spaced positions.
type Axis struct {
	First, Step float64
	Count       int
}

// EvenAxis returns the axis of some centres in degrees, which may fall, or jump by 360 at the date line.
// A single centre gets the given step.
func EvenAxis(centres []float64, step float64) (Axis, error) {
	if len(centres) == 0 {
		return Axis{}, Malformed("the grid has no cells; check that the run finished")
	}
	offsets := make([]float64, len(centres))
	for i := 1; i < len(centres); i++ {
		offsets[i] = offsets[i-1] + math.Remainder(centres[i]-centres[i-1], 360)
		step = offsets[i] / float64(i)
	}
	for i, offset := range offsets {
		if !(math.Abs(float64(i)*step-offset) < math.Abs(step)/20 && math.Abs(centres[i]) <= 720) {
			return Axis{}, Unsupported("the grid does not run in even steps of degrees; give the file as the model wrote it")
		}
	}
	return Axis{First: centres[0], Step: step, Count: len(centres)}, nil
}

// Period is a span of time.
type Period struct{ Start, End time.Time }

// Length returns the time from Start to End.
func (p Period) Length() time.Duration { return p.End.Sub(p.Start) }

// Tracer is what a run carried.
type Tracer struct {
	// Species is empty where the file names none.
	Species string
	// Decay is the rate of radioactive decay that the run applied, per second. It is NaN where the file does not record it.
	Decay float64
}

// Release is one source whose effect a run keeps apart.
type Release struct {
	Tracer
	// Period has a zero End when the file does not record it.
	Period
	// Amount is what was released, or 0 when the file does not record it.
	Amount float64
	// Name is the file's label for the release, if any.
	Name string
	// Lon and Lat are in degrees, and Bottom and Top in metres. They are NaN where the file does not record them, or adds up several.
	Lon, Lat, Bottom, Top float64
}

// Merged returns the release that is this one and another together.
func (r Release) Merged(other Release) Release {
	r.Start = slices.MinFunc([]time.Time{r.Start, other.Start}, time.Time.Compare)
	r.End = slices.MaxFunc([]time.Time{r.End, other.End}, time.Time.Compare)
	r.Amount, r.Bottom, r.Top = r.Amount+other.Amount, min(r.Bottom, other.Bottom), max(r.Top, other.Top)
	if r.Lon != other.Lon || r.Lat != other.Lat {
		r.Name, r.Lon, r.Lat = "", math.NaN(), math.NaN()
	}
	return r
}
