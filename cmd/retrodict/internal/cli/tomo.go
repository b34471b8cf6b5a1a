package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/npy"
	"github.com/retrodict/retrodict/format/picture"
	"github.com/retrodict/retrodict/release"
	"github.com/retrodict/retrodict/report"
	"github.com/retrodict/retrodict/tomo"
)

// tomoSettings are the flags that decide the result.
type tomoSettings struct {
	Angles string    `json:"angles_deg,omitempty"`
	Dark   string    `json:"dark,omitempty"`
	Flat   string    `json:"flat,omitempty"`
	Stack  string    `json:"stack,omitempty"`
	Axis   string    `json:"axis,omitempty"`
	Fan    []float64 `json:"fan,omitempty"`
	Pitch  float64   `json:"detector_pitch"`
	Pixel  float64   `json:"pixel"`
	Size   int       `json:"size,omitempty"`
	Method string    `json:"method"`
	Levels int       `json:"levels,omitempty"`
}

type tomoFlags struct {
	outputFlags
	tomoSettings
	out, report string
}

func newTomoCommand() *cobra.Command {
	var f tomoFlags
	cmd := &cobra.Command{
		Use:   "tomo SINOGRAM --out FILE",
		Short: "Reconstruct slices from few, limited or noisy views",
		Long: `Reconstruct slices from a sinogram, which has one row a view, or from a stack of them.

The default finds a non-negative image with sharp edges. It learns the noise and the weight of its prior,
and leaves out bad detector pixels. An APS Data Exchange file needs no flags but --out.

x points right and y up, and a parallel view at θ measures along s = x cos θ + y sin θ. The source of a fan
is at (sin θ, −cos θ)·SOURCE_TO_AXIS. All lengths are in one unit, and the image is in attenuation per that unit.`,
		Example: `  retrodict tomo sinogram.npy --out slice.png
  retrodict tomo scan.h5 --out slices.tif --report scan.html
  retrodict tomo counts.tif --dark dark.tif --flat flat.tif --angles-deg 0:360:720 --axis auto --out slices.npy
  retrodict tomo part.mat:sinogram --angles-deg part.mat:angles --fan 400,550 --detector-pitch 0.2 \
      --pixel 0.15 --size 512 --levels 2 --out part.tif`,
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.out, "out", "", "write the image to `FILE`: .npy, .tif (float32), or .png to look at")
	flags.StringVar(&f.report, "report", "", "write the image, the sinogram and the residual to `FILE.html`")
	flags.StringVar(&f.Angles, "angles-deg", "", "the views' angles: an `ARRAY`, or FROM:TO:COUNT with TO excluded (default: 180° evenly)")
	flags.StringVar(&f.Axis, "axis", "", "the detector `COLUMN` of the axis, from 0, or auto (default: the middle; auto for Data Exchange)")
	flags.Float64SliceVar(&f.Fan, "fan", nil, "a fan beam on a flat detector, with the distances `SOURCE_TO_AXIS,SOURCE_TO_DETECTOR`")
	flags.Lookup("fan").DefValue = ""
	flags.Float64Var(&f.Pitch, "detector-pitch", 1, "the `LENGTH` of a detector pixel")
	flags.Float64Var(&f.Pixel, "pixel", 1, "the `LENGTH` of an image pixel")
	flags.IntVar(&f.Size, "size", 0, "the image has `N` × N pixels (default: the detector's count)")
	flags.StringVar(&f.Flat, "flat", "", "the sinogram holds raw counts; `ARRAY` or a number gives those without the object")
	flags.StringVar(&f.Dark, "dark", "", "`ARRAY` or a number gives the counts without the beam")
	flags.StringVar(&f.Stack, "stack", "", "the `PAGES` of a stack are sinograms or projections (default: told from the angles)")
	flags.StringVar(&f.Method, "method", string(tomo.Auto), "the method's `NAME`: auto, fbp or tikhonov")
	flags.IntVar(&f.Levels, "levels", 0, "the object consists of `K` materials, air included")
	f.bind(cmd)
	return cmd
}

func (f *tomoFlags) checkUsage(cmd *cobra.Command, options tomo.Options) error {
	_, axisErr := strconv.ParseFloat(f.Axis, 64)
	switch {
	case f.out == "":
		return usagef("--out is missing; name the file for the image, such as --out slice.tif")
	case !slices.Contains([]string{".npy", ".tif", ".tiff", ".png"}, strings.ToLower(filepath.Ext(f.out))):
		return usagef("--out %s has no known extension; use .npy, .tif or .png", f.out)
	case f.Fan != nil && (len(f.Fan) != 2 || !(f.Fan[0] > 0 && f.Fan[1] > 0)):
		return usagef("--fan takes two positive distances, SOURCE_TO_AXIS,SOURCE_TO_DETECTOR, such as 400,550")
	case f.Axis != "" && f.Axis != "auto" && axisErr != nil:
		return usagef("--axis takes a detector column, such as 296.5, or auto; not %q", f.Axis)
	case cmd.Flags().Changed("size") && f.Size < 1:
		return usagef("--size is %d; it must be a positive number of pixels", f.Size)
	case !slices.Contains([]tomo.Stack{"", tomo.Sinograms, tomo.Projections}, tomo.Stack(f.Stack)):
		return usagef("--stack takes %s or %s, not %q", tomo.Sinograms, tomo.Projections, f.Stack)
	}
	if err := options.Check(); err != nil {
		return usageError{err}
	}
	return f.check(f.out, f.report)
}

func (f *tomoFlags) run(cmd *cobra.Command, sinogram string) error {
	ctx, options := cmd.Context(), tomo.Options{Method: tomo.Method(f.Method), Levels: f.Levels}
	if err := f.checkUsage(cmd, options); err != nil {
		return err
	}
	bar := startProgress(cmd, "reconstructing")
	defer bar.stop()
	options.Progress = bar.set
	loaded, err := tomo.Load(ctx, tomo.Files{Sinogram: sinogram, Angles: f.Angles, Dark: f.Dark, Flat: f.Flat, Stack: tomo.Stack(f.Stack)})
	if err != nil {
		return err
	}
	if format, ok := picture.FormatOf(f.out); ok && format == picture.PNG && len(loaded.Sinograms) > 1 {
		return fmt.Errorf("%s has %d slices, and a PNG holds one; write .tif or .npy, and look at the middle slice with --report", sinogram, len(loaded.Sinograms))
	}
	if err := f.setGeometry(ctx, loaded); err != nil {
		return fmt.Errorf("%s: %w", sinogram, err)
	}
	result, err := tomo.Reconstruct(ctx, loaded.Scan, &options)
	if err != nil {
		return fmt.Errorf("%s: %w", sinogram, err)
	}
	result.Warnings = append(loaded.Warnings, result.Warnings...)
	shown := report.Tomo{Scan: loaded.Scan, Result: result, Provenance: report.Provenance{Version: version(), Settings: f.tomoSettings, Seed: defaultSeed}}
	for _, input := range loaded.Inputs {
		shown.Provenance.Inputs = append(shown.Provenance.Inputs, release.Input(input))
	}
	if err := f.write(ctx, output{f.out, slicesWriter(f.out, result.Slices, loaded.Size, loaded.Stacked)}, output{f.report, shown.WriteHTML}); err != nil {
		return err
	}
	bar.stop()
	defer printWarnings(cmd, result.Warnings)
	if f.json {
		return printJSON(cmd, shown.JSON())
	}
	return shown.WriteText(cmd.OutOrStdout(), styleOf(cmd.OutOrStdout()))
}

func (s tomoSettings) setGeometry(ctx context.Context, scan *tomo.Loaded) error {
	scan.Pitch, scan.Pixel, scan.Size = s.Pitch, s.Pixel, cmp.Or(s.Size, scan.Size)
	if s.Fan != nil {
		scan.SourceToAxis, scan.SourceToDetector = s.Fan[0], s.Fan[1]
	}
	if s.Axis == "" && !scan.DataExchange {
		return nil
	}
	column, err := strconv.ParseFloat(s.Axis, 64)
	if err != nil {
		if column, err = tomo.FindAxis(ctx, scan.Scan); err != nil {
			return err
		}
	}
	scan.SetAxis(column)
	return nil
}

// slicesWriter writes the images in the format of a file's name. An npy file has three axes if the sinogram had.
func slicesWriter(name string, images []tomo.Slice, size int, stacked bool) func(io.Writer) error {
	return func(w io.Writer) error {
		format, isPicture := picture.FormatOf(name)
		if isPicture && format == picture.PNG {
			return picture.Encode(w, format, tomo.Preview(images[0].Image, size, tomo.White(images[0].Image)))
		}
		var pages []*dataset.Picture
		var planes [][]float32
		for _, slice := range images {
			pages = append(pages, &dataset.Picture{Width: size, Height: size, Planes: [][]float32{slice.Image}})
			planes = append(planes, slice.Image)
		}
		if isPicture {
			return picture.Encode(w, format, pages...)
		}
		shape := []int{len(images), size, size}
		if !stacked {
			shape = shape[1:]
		}
		return npy.Write(w, shape, slices.Concat(planes...))
	}
}
