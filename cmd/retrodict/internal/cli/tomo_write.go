package cli

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format"
	"github.com/retrodict/retrodict/format/npy"
	"github.com/retrodict/retrodict/format/picture"
	"github.com/retrodict/retrodict/tomo"
)

// checkNames fails unless the names of the images tell their formats.
func (f *tomoFlags) checkNames() error {
	if f.out == "" {
		return usagef("--out is missing; name the file for the image, such as --out slice.tif")
	}
	for _, name := range []string{f.out, f.deviation} {
		if name != "" && !slices.Contains([]string{".npy", ".tif", ".tiff", ".png"}, strings.ToLower(filepath.Ext(name))) {
			return usagef("%s has no known extension; use .npy, .tif or .png", name)
		}
	}
	return nil
}

func isPNG(name string) bool {
	kind, ok := picture.FormatOf(name)
	return ok && kind == picture.PNG
}

// stackShape has three axes if the sinogram had.
func stackShape(count, size int, stacked bool) []int {
	if stacked {
		return []int{count, size, size}
	}
	return []int{size, size}
}

func sliceCount(shape []int) int {
	if len(shape) == 3 {
		return shape[0]
	}
	return 1
}

// sliceWriter returns a function that writes the next square image of an array, in the format of a file's name.
// For a nil writer it does nothing.
func sliceWriter(w io.Writer, name string, shape []int) func(image []float32) error {
	size := shape[len(shape)-1]
	switch _, isPicture := picture.FormatOf(name); {
	case w == nil:
		return func([]float32) error { return nil }
	case isPNG(name):
		return func(image []float32) error {
			return picture.Encode(w, picture.PNG, tomo.Preview(image, size, tomo.White(image)))
		}
	case isPicture:
		write := picture.NewTIFFWriter(w, sliceCount(shape))
		return func(image []float32) error {
			return write(&dataset.Picture{Width: size, Height: size, Planes: [][]float32{image}})
		}
	}
	write, err := npy.NewWriter[float32](w, shape)
	if err != nil {
		return func([]float32) error { return err }
	}
	return write
}

// runJoin writes the parts of a stack as one volume, a slice at a time.
func (f *tomoFlags) runJoin(cmd *cobra.Command, parts []string) error {
	ctx := cmd.Context()
	if err := f.checkNames(); err != nil {
		return err
	}
	others := cmd.Flags().NFlag()
	for _, name := range []string{"join", "out", "force"} {
		if cmd.Flags().Changed(name) {
			others--
		}
	}
	if others > 0 || isPNG(f.out) {
		return usagef("--join takes only --force, and --out with a .npy or .tif file")
	}
	if err := f.check(f.out); err != nil {
		return err
	}
	var count, size int
	err := eachPart(ctx, parts, func(file *format.File, shape []int) error {
		side := shape[len(shape)-1]
		if count > 0 && side != size {
			return fmt.Errorf("%s has slices of %d × %[2]d pixels, and %s of %d × %[4]d; join the parts of one stack", file.Path, side, parts[0], size)
		}
		count, size = count+sliceCount(shape), side
		return nil
	})
	if err != nil {
		return err
	}
	return f.write(ctx, output{f.out, func(w io.Writer) error {
		write, image := sliceWriter(w, f.out, stackShape(count, size, true)), make([]float32, size*size)
		return eachPart(ctx, parts, func(file *format.File, shape []int) error {
			for i := range sliceCount(shape) {
				values, err := file.Block(ctx, "", []int{i, 0, 0}[3-len(shape):], []int{1, size, size}[3-len(shape):])
				if err != nil {
					return err
				}
				for k, v := range values {
					image[k] = float32(v)
				}
				if err := write(image); err != nil {
					return err
				}
			}
			return nil
		})
	}})
}

// eachPart opens one file of square slices after another.
func eachPart(ctx context.Context, paths []string, visit func(file *format.File, shape []int) error) error {
	for _, path := range paths {
		file, err := format.Open(ctx, path)
		if err != nil {
			return err
		}
		v, err := file.Variable(ctx, "")
		if n := len(v.Shape); err == nil && (n < 2 || n > 3 || v.Shape[n-1] != v.Shape[n-2] || slices.Contains(v.Shape, 0)) {
			err = fmt.Errorf("%s is %s, and no stack of square slices", path, dataset.ShapeString(v.Shape))
		}
		if err == nil {
			err = visit(file, v.Shape)
		}
		if file.Close(); err != nil {
			return err
		}
	}
	return nil
}
