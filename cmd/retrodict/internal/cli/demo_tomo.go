package cli

import (
	"context"
	"io"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/npy"
	"github.com/retrodict/retrodict/report"
	"github.com/retrodict/retrodict/tomo"
	"github.com/retrodict/retrodict/tomo/phantom"
)

func tomoDemo() demo {
	return demo{"tomo", "a head from 30 noisy views, beside filtered back-projection", []string{"report.html", "slice.png", "sinogram.npy"}, runTomoDemo}
}

func runTomoDemo(ctx context.Context, seed uint64, progress func(float64)) (*demoResult, error) {
	const views, size, noise = 30, 256, 0.01
	head, scan := phantom.Head(seed), tomo.NewScan(views, size)
	scan.Sinograms = [][]float32{phantom.Noisy(head.Sinogram(scan.Geometry), noise, seed)}
	result, err := tomo.Reconstruct(ctx, scan, &tomo.Options{Deviation: true, Progress: progress})
	if err != nil {
		return nil, err
	}
	classical, err := tomo.Reconstruct(ctx, scan, &tomo.Options{Method: tomo.FBP})
	if err != nil {
		return nil, err
	}
	shown := report.Tomo{Scan: scan, Result: result, Total: 1, Truth: head.Image(size),
		Comparisons: []report.TomoImage{{Name: string(tomo.FBP), Image: classical.Slices[0].Image}},
		Provenance:  report.Provenance{Version: version(), Settings: map[string]string{"demo": "tomo"}, Seed: seed, Inputs: []dataset.Input{}}}
	return &demoResult{text: shown.WriteText, json: shown.JSON(), warnings: result.Warnings, files: map[string]func(io.Writer) error{
		"report.html":  shown.WriteHTML,
		"slice.png":    func(w io.Writer) error { return sliceWriter(w, "slice.png", []int{size, size})(result.Slices[0].Image) },
		"sinogram.npy": func(w io.Writer) error { return npy.Write(w, []int{views, size}, scan.Sinograms[0]) },
	}}, nil
}
