package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retrodict/retrodict"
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
	Slices string    `json:"slices,omitempty"`
}

type tomoFlags struct {
	outputFlags
	tomoSettings
	out, deviation, report string
	join                   bool
}

func newTomoCommand() *cobra.Command {
	var f tomoFlags
	cmd := &cobra.Command{
		Use:   "tomo SINOGRAM --out FILE",
		Short: "Reconstruct slices from few, limited or noisy views",
		Long: `Reconstruct slices from a sinogram, which has one row a view, or from a stack of them.

The default finds a non-negative image with sharp edges. It learns the noise, the weight of its prior, the axis
and the faults of the detector. An APS Data Exchange file needs no flags but --out. A stack is read and written a few
slices at a time, and its parts, made with --slices, equal those of a single run.

x points right and y up, and a parallel view at θ measures along s = x cos θ + y sin θ. The source of a fan
is at (sin θ, −cos θ)·SOURCE_TO_AXIS. All lengths are in one unit, and the image is in attenuation per that unit.`,
		Example: `  retrodict tomo sinogram.npy --out slice.png
  retrodict tomo scan.h5 --out slices.tif --report scan.html
  retrodict tomo counts.tif --dark dark.tif --flat flat.tif --angles-deg 0:360:720 --axis auto --out slices.npy
  retrodict tomo part.mat:sinogram --angles-deg part.mat:angles --fan 400,550 --detector-pitch 0.2 \
      --pixel 0.15 --size 512 --levels 2 --out part.tif
  retrodict tomo scan.h5 --slices 0:200 --out top.npy --deviation top-error.npy
  retrodict tomo --join top.npy bottom.npy --out volume.tif`,
		Args: func(cmd *cobra.Command, args []string) error {
			if f.join {
				return arguments(1, math.MaxInt)(cmd, args)
			}
			return arguments(1, 1)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.join {
				return f.runJoin(cmd, args)
			}
			return f.run(cmd, args[0])
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.out, "out", "", "write the image to `FILE`: .npy, .tif (float32), or .png to look at")
	flags.StringVar(&f.deviation, "deviation", "", "write each pixel's standard deviation to `FILE`, and show it in the report")
	flags.StringVar(&f.Slices, "slices", "", "reconstruct the slices `FROM:TO` of a stack, from 0, with TO excluded")
	flags.BoolVar(&f.join, "join", false, "the arguments are reconstructed parts of a stack; write them, in order, as one volume")
	flags.StringVar(&f.report, "report", "", "write the image, the sinogram and the residual to `FILE.html`")
	flags.StringVar(&f.Angles, "angles-deg", "", "the views' angles: an `ARRAY`, or FROM:TO:COUNT with TO excluded (default: 180° evenly)")
	flags.StringVar(&f.Axis, "axis", "", "the detector `COLUMN` of the axis, from 0, or auto (default: the middle, unless the data show another)")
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
	if err := f.checkNames(); err != nil {
		return err
	}
	_, _, slicesOK := parseSlices(f.Slices)
	_, axisErr := strconv.ParseFloat(f.Axis, 64)
	switch {
	case !slicesOK:
		return usagef("--slices takes FROM:TO, counted from 0 and with TO excluded, such as 100:200; not %q", f.Slices)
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
	return f.check(f.out, f.deviation, f.report)
}

func (f *tomoFlags) run(cmd *cobra.Command, sinogram string) error {
	ctx, options := cmd.Context(), tomo.Options{Method: tomo.Method(f.Method), Levels: f.Levels, Deviation: f.deviation != ""}
	if err := f.checkUsage(cmd, options); err != nil {
		return err
	}
	bar := startProgress(cmd, "reconstructing")
	defer bar.stop()
	options.Progress = bar.set
	scan, err := tomo.Open(ctx, tomo.Files{Sinogram: sinogram, Angles: f.Angles, Dark: f.Dark, Flat: f.Flat, Stack: tomo.Stack(f.Stack)})
	if errors.Is(err, tomo.ErrStackOrder) {
		return fmt.Errorf("%w; say --stack %s if the second is, or --stack %s if the first is", err, tomo.Sinograms, tomo.Projections)
	} else if err != nil {
		return err
	}
	defer scan.Close()
	from, to, _ := parseSlices(f.Slices)
	if to = min(to, scan.Slices); from >= to {
		return fmt.Errorf("--slices %s lies past the end of %s, whose slices are 0:%d", f.Slices, sinogram, scan.Slices)
	}
	if (isPNG(f.out) || isPNG(f.deviation)) && to-from > 1 {
		return fmt.Errorf("%s has %d slices, and a PNG holds one; write .tif or .npy, or pick one with --slices", sinogram, to-from)
	}
	warnings, err := f.setGeometry(ctx, scan)
	if err != nil {
		return fmt.Errorf("%s: %w", sinogram, err)
	}
	shown := &report.Tomo{Scan: &tomo.Scan{Geometry: scan.Geometry}, First: from, Total: scan.Slices,
		Result:     &tomo.Result{Method: options.Method, Warnings: append(scan.Warnings, warnings...)},
		Provenance: report.Provenance{Version: version(), Settings: f.tomoSettings, Seed: defaultSeed}}
	err = f.stream(ctx, []string{f.out, f.deviation, f.report}, func(w []io.Writer) error {
		shape := stackShape(to-from, scan.Size, scan.Stacked)
		writeImage, writeDeviation := sliceWriter(w[0], f.out, shape), sliceWriter(w[1], f.deviation, shape)
		warnings, err := tomo.Stream(ctx, scan.Volume, from, to, &options, func(_ int, sinogram []float32, slice tomo.Slice) error {
			shown.Add(sinogram, slice, to-from)
			return cmp.Or(writeImage(slice.Image), writeDeviation(slice.Deviation))
		})
		if failed, ok := errors.AsType[failedWrite](err); ok {
			return failed
		} else if err = cmp.Or(err, scan.Digest()); err != nil {
			return fmt.Errorf("%s: %w", sinogram, err)
		}
		shown.Warnings = append(shown.Warnings, warnings...)
		shown.Provenance.Inputs = scan.Inputs
		if w[2] == nil {
			return nil
		}
		return shown.WriteHTML(w[2])
	})
	if err != nil {
		return err
	}
	bar.stop()
	defer printWarnings(cmd, shown.Warnings)
	if f.json {
		return printJSON(cmd, shown.JSON())
	}
	return shown.WriteText(cmd.OutOrStdout(), styleOf(cmd.OutOrStdout()))
}

// parseSlices reads FROM:TO. Either may be left out, and so may the whole.
func parseSlices(spec string) (from, to int, ok bool) {
	first, last, isRange := strings.Cut(cmp.Or(spec, ":"), ":")
	from, fromErr := strconv.Atoi(cmp.Or(first, "0"))
	to, toErr := strconv.Atoi(cmp.Or(last, strconv.Itoa(math.MaxInt)))
	return from, to, isRange && fromErr == nil && toErr == nil && 0 <= from && from < to
}

func (s tomoSettings) setGeometry(ctx context.Context, scan *tomo.Opened) ([]retrodict.Warning, error) {
	scan.Pitch, scan.Pixel, scan.Size = s.Pitch, s.Pixel, cmp.Or(s.Size, scan.Size)
	if s.Fan != nil {
		scan.SourceToAxis, scan.SourceToDetector = s.Fan[0], s.Fan[1]
	}
	rule := tomo.AxisIfPlain
	if column, err := strconv.ParseFloat(s.Axis, 64); err == nil {
		scan.SetAxis(column)
		rule = tomo.AxisFixed
	} else if s.Axis == "auto" || scan.DataExchange {
		rule = tomo.AxisFound
	}
	return tomo.Align(ctx, scan.Volume, rule)
}
