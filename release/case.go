// Package release estimates what was released, when and how much, and explains the estimate.
package release

import (
	"time"

	"github.com/retrodict/retrodict"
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
	// Notes are the warnings that came up while the case was put together.
	Notes []retrodict.Warning
	// Rows holds the place of each reading among those that were given, from 1. It is nil when none was left out.
	Rows []int
	// ReadingUnit names the unit of the readings, if their file states it.
	ReadingUnit string

	sources []source
}
