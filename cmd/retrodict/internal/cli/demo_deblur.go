package cli

import (
	"context"
	"io"

	"github.com/retrodict/retrodict/deblur"
	"github.com/retrodict/retrodict/report"
)

func deblurDemo() demo {
	return demo{"deblur", "a shaken photograph with saturated lamps and stuck pixels", []string{"report.html", "blurred.png", "sharp.png", "kernel.png"}, runDeblurDemo}
}

func runDeblurDemo(ctx context.Context, seed uint64, progress func(float64)) (*demoResult, error) {
	truth := deblur.Simulate(560, 400, 21, seed)
	result, err := deblur.Restore(ctx, truth.Blurred, &deblur.Options{Progress: progress})
	if err != nil {
		return nil, err
	}
	shown := report.Deblur{
		Blurred: truth.Blurred, Result: result, Truth: &truth,
		Provenance: report.Provenance{Version: version(), Settings: map[string]string{"demo": "deblur"}, Seed: seed},
	}
	return &demoResult{text: shown.WriteText, json: shown.JSON(), warnings: result.Warnings, files: map[string]func(io.Writer) error{
		"report.html": shown.WriteHTML,
		"blurred.png": pictureWriter("blurred.png", truth.Blurred),
		"sharp.png":   pictureWriter("sharp.png", result.Picture),
		"kernel.png":  kernelWriter("kernel.png", result.Kernel),
	}}, nil
}
