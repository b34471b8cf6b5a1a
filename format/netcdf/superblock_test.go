package netcdf

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestACutHDF5FileIsCalledSo(t *testing.T) {
	paths, _ := filepath.Glob("../testdata/*")
	versions := map[byte]bool{}
	for _, path := range paths {
		data, _ := os.ReadFile(path)
		if !bytes.HasPrefix(data, []byte(hdf5Signature)) {
			continue
		}
		versions[data[8]] = true
		if err := checkHDF5Length(section(data)); err != nil {
			t.Errorf("%s: %v", path, err)
		}
		if _, err := Open(t.Context(), "", section(data[:len(data)-1])); err == nil || !strings.Contains(err.Error(), "is cut short, with") {
			t.Errorf("%s without its last byte gives %v", path, err)
		}
	}
	if len(versions) < 2 {
		t.Errorf("the samples have the superblocks %v, and should have an old and a new one", versions)
	}
}
