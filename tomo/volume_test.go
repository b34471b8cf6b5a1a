package tomo_test

import (
	"context"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/retrodict/retrodict/tomo"
	"github.com/retrodict/retrodict/tomo/phantom"
)

// cone returns the slices of a head whose shell narrows, and in whose second slice alone there is a pore.
func cone(count int) (scan *tomo.Scan, truths [][]float32) {
	scan = tomo.NewScan(30, size)
	for z := range count {
		head := phantom.Head(1)
		if head[0].A -= 0.003 * float64(z); z == 1 {
			head = append(head, phantom.Ellipse{Density: -0.4, Y: -0.68, A: 0.06, B: 0.06})
		}
		scan.Sinograms, truths = append(scan.Sinograms, phantom.Noisy(head.Sinogram(scan.Geometry), 0.01, uint64(z))), append(truths, head.Image(size))
	}
	return scan, truths
}

func stream(t *testing.T, volume *tomo.Volume, from, to int, options tomo.Options) (all []tomo.Slice) {
	t.Helper()
	_, err := tomo.Stream(t.Context(), volume, from, to, &options, func(index int, _ []float32, slice tomo.Slice) error {
		if index != from+len(all) {
			t.Errorf("slice %d came out of order", index)
		}
		all = append(all, slice)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestPartsEqualTheWhole(t *testing.T) {
	scan, _ := cone(7)
	options := tomo.Options{Deviation: true}
	whole := stream(t, scan.Volume(), 0, 7, options)
	parts := slices.Concat(stream(t, scan.Volume(), 0, 2, options), stream(t, scan.Volume(), 2, 5, options), stream(t, scan.Volume(), 5, 7, options))
	for i := range whole {
		if !slices.Equal(whole[i].Image, parts[i].Image) || !slices.Equal(whole[i].Deviation, parts[i].Deviation) {
			t.Errorf("slice %d differs", i)
		}
	}
}

func TestWarmStartsLoseNothingAndLeaveNoGhost(t *testing.T) {
	scan, truths := cone(tomo.ChainLength)
	for z, warm := range stream(t, scan.Volume(), 0, tomo.ChainLength, tomo.Options{}) {
		cold := reconstruct(t, tomo.NewScan(30, size, scan.Sinograms[z]), tomo.Options{})
		const pore = 53*size + 32
		if loss := decibels(cold.Image, truths[z]) - decibels(warm.Image, truths[z]); loss > 0.5 || math.Abs(float64(warm.Image[pore]-truths[z][pore])) > 0.05 {
			t.Errorf("slice %d loses %.1f dB, and has %g where the pore is", z, loss, warm.Image[pore])
		}
		if slices.Equal(cold.Image, warm.Image) != (z == 0) {
			t.Errorf("slice %d did not start from where it should", z)
		}
	}
}

func TestStreamReadsLittleAheadAndSurvivesABlankSlice(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	scan, _ := cone(1)
	volume := &tomo.Volume{Geometry: scan.Geometry, Slices: 40}
	volume.Read = func(_ context.Context, from, to int) ([][]float32, error) {
		if to-from > 2*tomo.ChainLength {
			t.Errorf("%d slices were read at once", to-from)
		}
		sinograms := slices.Repeat(scan.Sinograms, to-from)
		if from == 0 {
			sinograms[0] = slices.Repeat([]float32{float32(math.NaN())}, len(sinograms[0]))
		}
		return sinograms, nil
	}
	if all := stream(t, volume, 0, 40, tomo.Options{Method: tomo.FBP}); len(all) != 40 || !math.IsNaN(float64(all[0].Image[0])) || !(slices.Max(all[1].Image) > 0.5) {
		t.Error("the blank slice is not NaN, or its neighbour has no image")
	}
	if _, err := tomo.Stream(t.Context(), volume, 30, 41, nil, nil); err == nil {
		t.Error("slices past the end were taken")
	}
}
