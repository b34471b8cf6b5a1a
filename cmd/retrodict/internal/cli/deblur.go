package cli

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/deblur"
	"github.com/retrodict/retrodict/format"
	"github.com/retrodict/retrodict/format/picture"
	"github.com/retrodict/retrodict/report"
)

// deblurSettings are the flags that decide the result.
type deblurSettings struct {
	Method     string `json:"method"`
	Kernel     string `json:"kernel,omitempty"`
	KernelSize int    `json:"kernel_size,omitempty"`
}

type deblurFlags struct {
	outputFlags
	deblurSettings
	out, kernelOut, report string
}

func newDeblurCommand() *cobra.Command {
	var f deblurFlags
	cmd := &cobra.Command{
		Use:   "deblur IMAGE --out FILE",
		Short: "Recover a sharp picture and its blur",
		Long: `Recover a sharp picture, and the blur itself, from one blurred picture.

The blur, the noise and the tone curve are found from the picture. Saturated lights, stuck pixels and other
parts that do not follow the blur are weighed down. IMAGE is a PNG, JPEG or TIFF file, or an array.
The result has its size, channels, depth and intensity scale.`,
		Example: `  retrodict deblur shaken.jpg --out sharp.png
  retrodict deblur shaken.jpg --out sharp.jpg --kernel-out blur.png --report sharp.html
  retrodict deblur stars.tif --kernel psf.npy --out sharp.tif`,
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.out, "out", "", "write the picture to `FILE`: .png, .jpg, .tif, or .npy, which is not clipped")
	flags.StringVar(&f.report, "report", "", "write before, after, the kernel and the pixels that did not fit to `FILE.html`")
	flags.StringVar(&f.Kernel, "kernel", "", "the blur is known: `FILE` holds the picture of one point of light, centred on its middle tap or its corner")
	flags.IntVar(&f.KernelSize, "kernel-size", 0, "look for a blur of at most `N` × N pixels (default: a quarter of the shorter side, up to 201)")
	flags.StringVar(&f.kernelOut, "kernel-out", "", "write the kernel to `FILE`, in any format of --out")
	flags.StringVar(&f.Method, "method", deblur.Auto.String(), "the method's `NAME`: auto, or map for the classical scheme")
	f.bind(cmd)
	return cmd
}

func (f *deblurFlags) options(cmd *cobra.Command) (*deblur.Options, error) {
	method, known := map[string]deblur.Method{deblur.Auto.String(): deblur.Auto, deblur.MAP.String(): deblur.MAP}[f.Method]
	switch sized := cmd.Flags().Changed("kernel-size"); {
	case f.out == "":
		return nil, usagef("--out is missing; name the file for the sharp picture, such as --out sharp.png")
	case !known:
		return nil, usagef("there is no method %q for deblurring; choose auto or map", f.Method)
	case sized && f.Kernel != "":
		return nil, usagef("--kernel-size bounds the search for a kernel, and --kernel gives one; leave one out")
	case sized && f.KernelSize < 3:
		return nil, usagef("--kernel-size is %d; it must be at least 3 pixels", f.KernelSize)
	}
	for _, name := range []string{f.out, f.kernelOut} {
		if name != "" && !deblur.Writable(name) {
			return nil, usagef("%s has no known extension; use .png, .jpg, .tif or .npy", name)
		}
	}
	return &deblur.Options{Method: method, KernelSize: f.KernelSize}, f.check(f.out, f.kernelOut, f.report)
}

func (f *deblurFlags) run(cmd *cobra.Command, image string) error {
	ctx := cmd.Context()
	options, err := f.options(cmd)
	if err != nil {
		return err
	}
	bar := startProgress(cmd, "deblurring")
	defer bar.stop()
	options.Progress = bar.set
	blurred, err := deblur.ReadPicture(ctx, image)
	if err == nil && f.Kernel != "" {
		options.Kernel, err = deblur.ReadKernel(ctx, f.Kernel)
	}
	if err != nil {
		return err
	}
	result, err := deblur.Restore(ctx, blurred, options)
	if err != nil {
		return fmt.Errorf("%s: %w", image, err)
	}
	fitted, warning := deblur.ForFile(f.out, result.Picture, blurred)
	if warning != "" {
		result.Warnings = append(result.Warnings, retrodict.Warning{Code: "output-range", Message: warning})
	}
	shown := report.Deblur{Blurred: blurred, Result: result, Provenance: report.Provenance{Version: version(), Settings: f.deblurSettings, Seed: defaultSeed}}
	if f.json || f.report != "" {
		if shown.Provenance.Inputs, err = f.inputs(image); err != nil {
			return err
		}
	}
	err = f.write(ctx, output{f.out, pictureWriter(f.out, fitted)}, output{f.kernelOut, kernelWriter(f.kernelOut, result.Kernel)}, output{f.report, shown.WriteHTML})
	if err != nil {
		return err
	}
	bar.stop()
	defer printWarnings(cmd, result.Warnings)
	if f.json {
		return printJSON(cmd, shown.JSON())
	}
	return shown.WriteText(cmd.OutOrStdout(), styleOf(cmd.OutOrStdout()))
}

func (f *deblurFlags) inputs(image string) (inputs []dataset.Input, err error) {
	for _, given := range [][2]string{{"image", image}, {"kernel", f.Kernel}} {
		if given[1] == "" {
			continue
		}
		input := dataset.Input{Role: given[0]}
		input.Path, input.Name = format.Split(given[1])
		// A pipe cannot be read twice.
		if info, err := os.Stat(input.Path); err == nil && info.Mode().IsRegular() {
			content, err := os.ReadFile(input.Path)
			if err != nil {
				return nil, err
			}
			input.SHA256 = fmt.Sprintf("%x", sha256.Sum256(content))
		}
		inputs = append(inputs, input)
	}
	return inputs, nil
}

func pictureWriter(name string, p *dataset.Picture) func(io.Writer) error {
	return func(w io.Writer) error { return deblur.Write(w, name, p) }
}

// kernelWriter writes the taps themselves where the format holds floats, and else makes the peak white.
func kernelWriter(name string, k deblur.Kernel) func(io.Writer) error {
	if kind, ok := picture.FormatOf(name); ok && kind != picture.TIFF {
		return pictureWriter(name, k.Picture())
	}
	return pictureWriter(name, &dataset.Picture{Width: k.Width, Height: k.Height, Planes: [][]float32{k.Taps}})
}
