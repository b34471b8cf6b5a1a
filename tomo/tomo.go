// Package tomo reconstructs slices from few, limited or noisy tomographic views, with nothing to tune.
//
// [Reconstruct] takes a [Scan], which holds a geometry and sinograms of line integrals. [Load] reads one from files,
// and turns raw counts into line integrals. [FindAxis] finds the axis of rotation.
//
// For a [Volume] too large to hold, [Open], [Align] and [Stream] do the same slice by slice.
package tomo

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/kernel/finite"
	"github.com/retrodict/retrodict/linop"
)

// MaxLevels limits [Options.Levels].
const MaxLevels = 16

// maxVoxels limits the pixels of all slices together.
const maxVoxels = 1 << 31

// Method is a way to reconstruct.
type Method string

// The methods.
const (
	// Auto finds a non-negative image with sharp, smooth edges. It learns the noise and the prior's weight, and weighs
	// bad readings down.
	Auto Method = "auto"
	// FBP is filtered back-projection with a Hann window.
	FBP Method = "fbp"
	// Tikhonov minimises ‖y − Ax‖² + α·‖x‖², with the α that leaves a misfit the size of the noise.
	Tikhonov Method = "tikhonov"
)

// Scan holds the measurements of one or more slices.
type Scan struct {
	linop.Geometry
	// Sinograms has the line integrals of each slice, with one row a view. NaN marks a missing reading.
	Sinograms [][]float32
}

// NewScan returns a parallel-beam scan with views spread evenly over 180°, an image as wide as the
// detector, and lengths in detector pixels. Change its fields for any other geometry.
func NewScan(views, detectors int, sinograms ...[]float32) *Scan {
	return &Scan{linop.Geometry{Angles: EvenAngles(0, 180, views), Detectors: detectors, Pitch: 1, Size: detectors, Pixel: 1}, sinograms}
}

// Check returns an error that names the cause if the scan cannot be reconstructed.
func (s *Scan) Check() error {
	if err := s.Geometry.Check(); err != nil {
		return err
	}
	if len(s.Sinograms) == 0 || len(s.Sinograms) > maxVoxels/(s.Size*s.Size) {
		return fmt.Errorf("the scan has %d slices; at this size it must have from 1 to %d", len(s.Sinograms), maxVoxels/(s.Size*s.Size))
	}
	for i, sinogram := range s.Sinograms {
		if err := checkLength(s.Geometry, sinogram, i); err != nil {
			return err
		}
		if !slices.ContainsFunc(sinogram, finite.Is) {
			return fmt.Errorf("sinogram %d has %s", i, noReadingCause)
		}
	}
	return nil
}

const noReadingCause = "no usable reading: all are NaN or infinite, or the flat field is nowhere above the dark"

func checkLength(g linop.Geometry, sinogram []float32, index int) error {
	if len(sinogram) != len(g.Angles)*g.Detectors {
		return fmt.Errorf("sinogram %d has %d readings, not %d views of %d", index, len(sinogram), len(g.Angles), g.Detectors)
	}
	return nil
}

// Options choose the model. The zero value selects the defaults.
type Options struct {
	// Method is [Auto] if empty.
	Method Method
	// Levels, if not 0, says that the object consists of so many materials, air included. It needs [Auto].
	Levels int
	// Deviation asks for [Slice.Deviation], which takes about two more reconstructions. It needs [Auto].
	Deviation bool
	// Progress, if set, is told what share of the work, from 0 to 1, is done. Calls never overlap.
	Progress func(done float64)
}

// Check returns an error unless the options go together.
func (o Options) Check() error {
	method := cmp.Or(o.Method, Auto)
	switch {
	case method != Auto && method != FBP && method != Tikhonov:
		return fmt.Errorf("there is no method %q; choose %s, %s or %s", o.Method, Auto, FBP, Tikhonov)
	case o.Levels != 0 && (o.Levels < 2 || o.Levels > MaxLevels):
		return fmt.Errorf("the number of levels is %d; it counts air too, and must be from 2 to %d", o.Levels, MaxLevels)
	case o.Levels != 0 && method != Auto:
		return fmt.Errorf("levels need the method %s, not %s", Auto, method)
	case o.Deviation && method != Auto:
		return fmt.Errorf("the deviation needs the method %s, not %s", Auto, method)
	}
	return nil
}

// Result holds a reconstructed scan.
type Result struct {
	Method   Method
	Slices   []Slice
	Warnings []retrodict.Warning
}

// Slice is one reconstructed image.
type Slice struct {
	// Image is the attenuation per unit of length, row by row from the top.
	Image []float32
	// Deviation is the standard deviation of each pixel's error, if [Options.Deviation] was set.
	Deviation []float32
	// Residual is each reading minus its fit. It is NaN where the reading is missing.
	Residual []float32
	// Noise is the standard deviation of a typical reading through the object, and Misfit the root mean square of Residual.
	Noise, Misfit float64
	// Weight is the prior's learned weight: that of total variation for [Auto], α for [Tikhonov], and 0 for [FBP].
	Weight float64
	// BadColumns lists the detector columns that were left out, and Outliers counts the other readings that
	// lost more than three quarters of their weight.
	BadColumns []int
	Outliers   int
	// Rings is the root mean square of the offsets that were learned for the detector's columns, and taken from the readings.
	Rings float64
	// Levels has the learned attenuation of each material, rising from air's 0, if [Options.Levels] was set.
	Levels []float64

	warnings []retrodict.Warning
}

// Reconstruct returns an image for each of the scan's sinograms, on the scan's geometry as it stands. Nil options mean
// the defaults. [Stream] does the same without holding all slices.
func Reconstruct(ctx context.Context, scan *Scan, options *Options) (*Result, error) {
	options = cmp.Or(options, &Options{})
	err := cmp.Or(options.Check(), scan.Check())
	if err != nil {
		return nil, err
	}
	result := &Result{Method: cmp.Or(options.Method, Auto)}
	result.Warnings, err = Stream(ctx, scan.Volume(), 0, len(scan.Sinograms), options, func(_ int, _ []float32, slice Slice) error {
		result.Slices = append(result.Slices, slice)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}
