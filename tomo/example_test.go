package tomo_test

import (
	"context"
	"fmt"
	"log"

	"github.com/retrodict/retrodict/tomo"
	"github.com/retrodict/retrodict/tomo/phantom"
)

// A tube is recovered from eight views.
func ExampleReconstruct() {
	tube := phantom.Phantom{{Density: 2, A: 0.8, B: 0.8}, {Density: -2, A: 0.4, B: 0.4}}
	scan := tomo.NewScan(8, 64)
	scan.Sinograms = append(scan.Sinograms, phantom.Noisy(tube.Sinogram(scan.Geometry), 0.01, 1))

	result, err := tomo.Reconstruct(context.Background(), scan, &tomo.Options{Levels: 2})
	if err != nil {
		log.Fatal(err)
	}
	middleRow := result.Slices[0].Image[32*64:]
	fmt.Printf("bore %.0f, wall %.0f\n", middleRow[32], middleRow[12])
	// Output: bore 0, wall 2
}

// A volume of any size is read, and handed back, a few slices at a time.
func ExampleStream() {
	ctx := context.Background()
	scan, err := tomo.Open(ctx, tomo.Files{Sinogram: "scan.h5"})
	if err != nil {
		log.Fatal(err)
	}
	if _, err = tomo.Align(ctx, scan.Volume, tomo.AxisFound); err == nil {
		_, err = tomo.Stream(ctx, scan.Volume, 0, scan.Slices, nil, func(index int, _ []float32, slice tomo.Slice) error {
			fmt.Println("slice", index, "has a noise of", slice.Noise)
			return nil
		})
	}
	if scan.Close(); err != nil {
		log.Fatal(err)
	}
}

// Raw counts, their dark and flat fields and the angles all come from one Data Exchange file.
func ExampleLoad() {
	ctx := context.Background()
	loaded, err := tomo.Load(ctx, tomo.Files{Sinogram: "scan.h5"})
	if err != nil {
		log.Fatal(err)
	}
	axis, err := tomo.FindAxis(ctx, loaded.Scan)
	if err != nil {
		log.Fatal(err)
	}
	loaded.SetAxis(axis)
	result, err := tomo.Reconstruct(ctx, loaded.Scan, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(result.Slices), "slices")
}
