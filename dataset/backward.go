package dataset

import "context"

// Backward is the gridded output of backward transport runs: the sensitivity of some samples to a release in each cell.
type Backward struct {
	Mesh
	// Cropped says that the file does not record its grid, so that the axes only span its values.
	Cropped   bool
	Source    Source
	Receptors []Receptor
	// Resolve is set where the receptors are summed over the times of release, and the file holds their last hours one by one too.
	// It returns the run of those hours.
	Resolve func(ctx context.Context) (*Backward, error)
}

// Source is the kind of release that the values of a backward run are the response to.
type Source int

const (
	// Amount is one unit, released in a cell during a step.
	Amount Source = iota
	// RunAmount is as much as the run itself released, which its file does not record.
	RunAmount
	// VolumeRate is one unit per m³ and second.
	VolumeRate
	// MassRate is one unit per kg of air and second.
	MassRate
	// MicromoleFlux is one µmol per m² and second, and MoleFlux one mole.
	MicromoleFlux
	MoleFlux
)

// Quantity is what a sample of a backward run measures.
type Quantity int

const (
	// Concentration is per m³, and MixingRatio per kg of air.
	Concentration Quantity = iota
	MixingRatio
	// MoleFraction is in ppm under a [MicromoleFlux], and in mol/mol under a [MoleFlux].
	MoleFraction
	// WetDeposit and DryDeposit are per m², over the whole sample.
	WetDeposit
	DryDeposit
)

// Receptor is one sample from which a run went back in time.
type Receptor struct {
	Tracer
	Quantity Quantity
	// Name is the file's label, which often begins with the station's.
	Name string
	// Lon and Lat are in degrees, and Height in metres. They are NaN where the file does not record them.
	Lon, Lat, Height float64
	// Radius is how far the receptor's box reaches from that point along either axis, in degrees.
	Radius float64
	// Period is that of the sample. Its Start is zero where the file does not record it, and its End for an instant.
	Period
	// Steps are the periods of release, in any order. They are nil for the response to a steady release.
	Steps []Period
	// Shortfall, if not empty, is a reason to think that the file is incomplete.
	Shortfall string
	// Read passes on the values that are not 0, for the given number of the lowest layers. The slices become the caller's.
	Read func(ctx context.Context, layers int, visit PlaneVisitor) error
}

// A PlaneVisitor takes the values of one step and layer. A plane that comes twice is a sum.
type PlaneVisitor func(step, layer int, cells []int32, values []float32)

// SplitPlanes cuts the values of a block of planes, whose places count through the whole block, into those planes.
// It turns the places into cells.
func SplitPlanes(places []int32, values []float32, cells int, visit func(plane int, cells []int32, values []float32)) {
	for from := 0; from < len(places); {
		plane, to := int(places[from])/cells, from
		for ; to < len(places) && int(places[to]) < (plane+1)*cells; to++ {
			places[to] -= int32(plane * cells)
		}
		visit(plane, places[from:to:to], values[from:to:to])
		from = to
	}
}

// ShortestArc returns the fewest neighbouring columns of a circle that hold all those that are occupied.
func ShortestArc(occupied []bool) (first, count int) {
	widest, gap := 0, 0
	for i := range 2 * len(occupied) {
		if !occupied[i%len(occupied)] {
			gap++
			continue
		}
		if gap > widest {
			widest, first = gap, i%len(occupied)
		}
		gap = 0
	}
	return first, len(occupied) - widest
}
