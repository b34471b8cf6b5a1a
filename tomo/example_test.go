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
