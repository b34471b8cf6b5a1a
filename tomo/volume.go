package tomo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/kernel/finite"
	"github.com/retrodict/retrodict/internal/parallel"
	"github.com/retrodict/retrodict/linop"
)

const (
	// ChainLength is the number of neighbouring slices of which each starts from the one before. Chains begin at
	// its multiples, so a slice comes out the same whatever part of the volume is asked for.
	ChainLength = 4
	// sampledSlices are averaged to judge the geometry of a volume.
	sampledSlices = 8
)

// Volume is a scan whose sinograms are read when they are needed. [Open] and [Scan.Volume] make one.
type Volume struct {
	linop.Geometry
	// Slices is the number of sinograms.
	Slices int
	// Read returns the sinograms from one slice up to, but not including, another. Calls never overlap.
	Read func(ctx context.Context, from, to int) ([][]float32, error)

	// mean is the mean of some slices, once they have been read.
	mean []float32
}

// Volume returns the scan as a volume, with a copy of its geometry.
func (s *Scan) Volume() *Volume {
	return &Volume{Geometry: s.Geometry, Slices: len(s.Sinograms),
		Read: func(_ context.Context, from, to int) ([][]float32, error) { return s.Sinograms[from:to], nil }}
}

func (v *Volume) read(ctx context.Context, from, to int) ([][]float32, error) {
	sinograms, err := v.Read(ctx, from, to)
	if err == nil && len(sinograms) != to-from {
		err = fmt.Errorf("%d sinograms were read in place of %d", len(sinograms), to-from)
	}
	for i := 0; err == nil && i < len(sinograms); i++ {
		err = checkLength(v.Geometry, sinograms[i], from+i)
	}
	return sinograms, cmp.Or(err, ctx.Err())
}

// sample returns the mean of slices from all over the volume, which is the sinogram of their mean.
func (v *Volume) sample(ctx context.Context) (*readings, error) {
	if err := v.Check(); err != nil {
		return nil, err
	}
	if v.Slices < 1 || v.Read == nil {
		return nil, errors.New("the volume has no slices")
	}
	if rays := len(v.Angles) * v.Detectors; len(v.mean) != rays {
		mean, counts, count := make([]float32, rays), make([]float32, rays), min(sampledSlices, v.Slices)
		for i := range count {
			at := (2*i + 1) * v.Slices / (2 * count)
			sinograms, err := v.read(ctx, at, at+1)
			if err != nil {
				return nil, err
			}
			for k, reading := range sinograms[0] {
				if finite.Is(reading) {
					mean[k], counts[k] = mean[k]+reading/float32(count), counts[k]+1/float32(count)
				}
			}
		}
		for k := range mean {
			mean[k] /= counts[k]
		}
		if !slices.ContainsFunc(mean, finite.Is) {
			return nil, errors.New("the scan has " + noReadingCause)
		}
		v.mean = mean
	}
	return newReadings(v.Geometry, v.mean), nil
}

// Stream reconstructs the slices from one up to, but not including, another, and hands each to emit, in order, with its
// sinogram. It holds only a few slices for each core at a time. Nil options mean the defaults.
func Stream(ctx context.Context, v *Volume, from, to int, options *Options, emit func(index int, sinogram []float32, slice Slice) error) ([]retrodict.Warning, error) {
	o := *cmp.Or(options, &Options{})
	if err := o.Check(); err != nil {
		return nil, err
	}
	o.Method = cmp.Or(o.Method, Auto)
	sample, err := v.sample(ctx)
	switch {
	case err != nil:
		return nil, err
	case from < 0 || from >= to || to > v.Slices:
		return nil, fmt.Errorf("the slices %d:%d are not among the scan's, which are 0:%d", from, to, v.Slices)
	case o.Method == Auto && sample.wrongSign():
		return nil, fmt.Errorf("%s, or the method %s if the image may be negative", negativeCause, FBP)
	}
	chain := 1
	if o.Method == Auto && o.Levels == 0 {
		chain = ChainLength
	}
	first := from - from%chain
	advance := o.progress(to - first)
	warnings := rangeWarnings(v.Angles)
	for start, batch := first, ChainLength*parallel.Workers(); start < to; start += batch {
		sinograms, err := v.read(ctx, start, min(to, start+batch))
		if err != nil {
			return nil, err
		}
		done, failures := make([]Slice, len(sinograms)), make([]error, len(sinograms))
		parallel.Ranges(len(sinograms), chain, func(_, head, end int) {
			var neighbour *fit
			for i := head; i < end && failures[head] == nil; i++ {
				done[i], neighbour, failures[head] = reconstructSlice(ctx, v.Geometry, sinograms[i], o, neighbour, advance)
			}
		})
		if err := cmp.Or(ctx.Err(), cmp.Or(failures...)); err != nil {
			return nil, err
		}
		for i := max(0, from-start); i < len(done); i++ {
			for _, warning := range done[i].warnings {
				if !slices.ContainsFunc(warnings, func(w retrodict.Warning) bool { return w.Code == warning.Code }) {
					if v.Slices > 1 {
						warning.Message = fmt.Sprintf("first in slice %d: %s", start+i, warning.Message)
					}
					warnings = append(warnings, warning)
				}
			}
			if err := emit(start+i, sinograms[i], done[i]); err != nil {
				return nil, err
			}
		}
	}
	return warnings, nil
}

// progress returns a function that takes each share of a slice as it is done, from any goroutine.
func (o Options) progress(count int) func(share float64) {
	var reporting sync.Mutex
	var done float64
	return func(share float64) {
		if o.Progress != nil {
			reporting.Lock()
			defer reporting.Unlock()
			done += share / float64(count)
			o.Progress(min(1, done))
		}
	}
}
