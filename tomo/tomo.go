// Package tomo reconstructs slices from few, limited or noisy tomographic views, with nothing to tune.
//
// [Reconstruct] takes a [Scan], which holds a geometry and sinograms of line integrals. [Load] reads one from files,
// and turns raw counts into line integrals. [FindAxis] finds the axis of rotation.
package tomo

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/kernel/vec"
	"github.com/retrodict/retrodict/internal/parallel"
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
		if len(sinogram) != len(s.Angles)*s.Detectors {
			return fmt.Errorf("sinogram %d has %d readings, not %d views of %d", i, len(sinogram), len(s.Angles), s.Detectors)
		}
		if !slices.ContainsFunc(sinogram, finite) {
			return fmt.Errorf("sinogram %d has no usable reading: all are NaN or infinite, or the flat field is nowhere above the dark", i)
		}
	}
	return nil
}

// Options choose the model. The zero value selects the defaults.
type Options struct {
	// Method is [Auto] if empty.
	Method Method
	// Levels, if not 0, says that the object consists of so many materials, air included. It needs [Auto].
	Levels int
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
	// Levels has the learned attenuation of each material, rising from air's 0, if [Options.Levels] was set.
	Levels []float64
}

// Reconstruct returns an image for each of the scan's sinograms. Nil options mean the defaults.
func Reconstruct(ctx context.Context, scan *Scan, options *Options) (*Result, error) {
	if options == nil {
		options = &Options{}
	}
	if err := cmp.Or(options.Check(), scan.Check()); err != nil {
		return nil, err
	}
	count := len(scan.Sinograms)
	result := &Result{Method: cmp.Or(options.Method, Auto), Slices: make([]Slice, count)}
	failures, doubts, wrongSign := make([]error, count), make([][]retrodict.Warning, count), make([]bool, count)
	var reporting sync.Mutex
	var done float64
	advance := func(share float64) {
		if options.Progress != nil {
			reporting.Lock()
			defer reporting.Unlock()
			done += share / float64(count)
			options.Progress(min(1, done))
		}
	}
	parallel.For(count, func(_, i int) {
		if failures[i] = ctx.Err(); failures[i] != nil {
			return
		}
		data := newReadings(scan.Geometry, scan.Sinograms[i])
		wrongSign[i] = data.wrongSign()
		if result.Slices[i], failures[i] = reconstructSlice(ctx, data, result.Method, options.Levels, advance); failures[i] == nil {
			doubts[i] = data.doubts(result.Method, &result.Slices[i])
			result.Slices[i].restoreUnits(scan.Sinograms[i], data.unit, scan.Pixel, result.Method)
		}
	})
	if err := cmp.Or(ctx.Err(), cmp.Or(failures...)); err != nil {
		return nil, err
	}
	// A few slices of a stack may hold only air, and dip below zero.
	if result.Method == Auto && !slices.Contains(wrongSign, false) {
		return nil, fmt.Errorf("%s, or the method %s if the image may be negative", negativeCause, FBP)
	}
	for _, warning := range slices.Concat(doubts...) {
		if !slices.ContainsFunc(result.Warnings, func(w retrodict.Warning) bool { return w.Code == warning.Code }) {
			result.Warnings = append(result.Warnings, warning)
		}
	}
	return result, nil
}

// reconstructSlice works in the units of the readings. It tells advance each share of its work as it is done.
func reconstructSlice(ctx context.Context, data *readings, method Method, levels int, advance func(share float64)) (slice Slice, err error) {
	if method == FBP {
		defer advance(1)
		return filteredBackProjection(ctx, data)
	}
	size := data.Size
	if err := data.widenToObject(ctx); err != nil {
		return Slice{}, err
	}
	if method == Tikhonov {
		slice, err = tikhonov(ctx, data, advance)
	} else {
		slice, err = auto(ctx, data, levels, advance)
	}
	if err == nil {
		slice.Image = crop(slice.Image, data.Size, size)
	}
	return slice, err
}

// restoreUnits takes a slice from the units of the readings to the user's.
func (s *Slice) restoreUnits(sinogram []float32, unit, pixel float64, method Method) {
	vec.Scale(s.Image, float32(unit/pixel), s.Image)
	for i := range s.Levels {
		s.Levels[i] *= unit / pixel
	}
	s.Noise *= unit
	if method == Tikhonov {
		s.Weight *= pixel * pixel
	} else {
		s.Weight *= pixel / unit
	}
	var squares, count float64
	for i, reading := range sinogram {
		residual := float64(s.Residual[i]) * unit
		if finite(reading) {
			squares, count = squares+residual*residual, count+1
		} else {
			residual = math.NaN()
		}
		s.Residual[i] = float32(residual)
	}
	s.Misfit = math.Sqrt(squares / count)
}

func finite(v float32) bool { return v-v == 0 }

func newProjector(ctx context.Context, g linop.Geometry) (*linop.Projector, error) {
	projector, err := linop.NewProjector(g)
	if err != nil {
		return nil, err
	}
	projector.Interrupt = ctx.Done()
	return projector, ctx.Err()
}
