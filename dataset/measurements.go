package dataset

import "time"

// Measurements are readings and what is known about each.
type Measurements struct {
	// Value is NaN for a missing reading, and 0 for one below its detection limit.
	Value []float64
	Details
}

// Details describe readings. Each field has one entry a reading, or is nil when unknown.
type Details struct {
	Station []string
	// Lon and Lat are in degrees, NaN where not given.
	Lon, Lat []float64
	// Start and End bound the sampling period. They are the zero time where not given.
	Start, End []time.Time
	// Sigma is the standard deviation of the reading, 0 where not given.
	Sigma []float64
	// Limit is the detection limit, 0 where not given.
	Limit []float64
	// Below marks readings of which only this is known: they are under their Limit.
	Below []bool
}
