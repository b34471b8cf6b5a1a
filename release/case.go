// Package release estimates what was released, when and how much, and explains the estimate.
package release

import (
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
)

// Case is a problem together with the labels that an analyst reads its answer by.
type Case struct {
	retrodict.Problem
	// Times holds the start of each step, or is nil when the steps have no times.
	Times []time.Time
	// Step is the length of the last step; each other step ends where the next begins.
	Step time.Duration
	// Unit names the unit of x, such as "TBq".
	Unit string
	// Truth is the real release, where it is known.
	Truth []float64
	// Regions holds a number for each unknown, or is nil. Each number above 0 is a region with its own sum.
	Regions []int
	// Notes are the warnings that came up while the case was put together.
	Notes []retrodict.Warning
	// Rows holds the place of each reading among those that were given, from 1. It is nil when none was left out.
	Rows []int
	// ReadingUnit names the unit of the readings, if their file states it and all share it.
	ReadingUnit string
	// Unread is nil when every row of the matrix has a reading.
	Unread *Unread
	// Thresholds are for the forecasts of those rows: at most one a unit.
	Thresholds []Threshold
	// Previous is an earlier result to show the changes from, or nil. It has no say in the estimate.
	Previous *Previous

	// Title, Site and Author head the report.
	Title, Site, Author string
	// Source is where the release took place, if that is known.
	Source *Position

	sources []source
}

// Position is a place on the globe, in degrees.
type Position struct{ Lon, Lat float64 }

// Unread holds the rows of the matrix that have no reading. They take no part in the estimate, and can be forecast.
type Unread struct {
	// M has these rows only. Where it is large, it shares the memory or the file of the whole matrix.
	M mat.Matrix
	// Ensemble has the same rows of each member of Problem.Ensemble, or is nil if a member lacks some.
	Ensemble []mat.Matrix
	Details  dataset.Details
	// Rows holds the place of each in the matrix that was given, from 1, rising.
	Rows []int
}
