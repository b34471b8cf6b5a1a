// Package format opens a file of any known format, and reads arrays and measurements from it by name.
// The format is told from the file's content. Its subpackages hold one format each.
package format

import (
	"context"
	"os"

	"github.com/retrodict/retrodict/dataset"
)

// Split cuts FILE[:NAME] into its parts. A colon that belongs to the path of an existing file stays in it.
func Split(spec string) (path, name string) {
	if _, err := os.Stat(spec); err == nil {
		return spec, ""
	}
	path = spec
	for i := len(spec) - 1; i > 0; i-- {
		if spec[i] != ':' {
			continue
		}
		if _, err := os.Stat(spec[:i]); err == nil {
			return spec[:i], spec[i+1:]
		}
		if isDrive := i == 1; !isDrive && name == "" {
			path, name = spec[:i], spec[i+1:]
		}
	}
	return path, name
}

// ReadArray reads FILE:NAME, such as "scan.mat:Scan.sinogram" or "tooth.h5:exchange/data". FILE alone means its
// only array; where there are several, the error lists them.
func ReadArray(ctx context.Context, spec string) (*dataset.Array, error) {
	path, name := Split(spec)
	file, err := Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.Array(ctx, name)
}
