package dataset

import (
	"context"
	"time"
)

// Run is the gridded output of a forward transport run.
type Run struct {
	// Lon and Lat give the centres of the cells, in degrees. Cell (i, j) has the number j·Lon.Count + i.
	Lon, Lat Axis
	// Tops holds the height of the top of each layer of air, in metres, rising.
	Tops []float64
	// HasDeposition says that the layer [Ground] is there too.
	HasDeposition bool
	// Periods are those of the output, in order.
	Periods  []Period
	Releases []Release
	// Field returns what one release caused in some cells, whose numbers rise, during one period: the mean concentration in a layer of
	// air, or what was added to the [Ground]. Its unit is that of the release, per m³ or per m².
	Field func(ctx context.Context, release, period, layer int, cells []int) ([]float64, error)
}

// Ground is the layer of deposition.
const Ground = -1

// Axis is evenly spaced positions.
type Axis struct {
	First, Step float64
	Count       int
}

// Period is a span of time.
type Period struct{ Start, End time.Time }

// Release is one source whose effect a run keeps apart.
type Release struct {
	Species string
	// Period has a zero End when the file does not record it.
	Period
	// Amount is what was released, or 0 when the file does not record it.
	Amount float64
}
