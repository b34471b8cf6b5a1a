package netcdf

import (
	"cmp"
	"io"
	"os"
	"slices"
	"testing"
)

func TestChunksUnpackedOnThreadsAreTheBlock(t *testing.T) {
	if err := Available(); err != nil {
		t.Skip(err)
	}
	handle, err := os.Open("testdata/chunks.nc")
	if err != nil {
		t.Fatal(err)
	}
	defer handle.Close()
	info, _ := handle.Stat()
	f, err := Open(t.Context(), handle.Name(), io.NewSectionReader(handle, 0, info.Size()))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	for _, v := range f.Variables() {
		for _, block := range [][2][]int{{{0, 0, 0, 0}, {2, 4, 3, 7}}, {{1, 1, 0, 0}, {1, 3, 3, 7}}, {{0, 2, 1, 2}, {2, 2, 2, 5}}} {
			want, wantErr := f.ReadBlock(t.Context(), v.Name, block[0], block[1])
			places, values, err := f.ReadNonzero(t.Context(), v.Name, block[0], block[1])
			got := make([]float64, len(want))
			for k, place := range places {
				got[place] = float64(values[k])
			}
			if cmp.Or(err, wantErr) != nil || slices.Compare(got, want) != 0 || slices.Contains(values, 0) || !slices.IsSorted(places) {
				t.Errorf("%s%v is %v at %v (%v), want %v (%v)", v.Name, block, values, places, err, want, wantErr)
			}
		}
		stored, _ := f.find(v.Name)
		_ = f.lib.call(func() error {
			_, direct := f.inflateChunks(request{Variable: stored, From: make([]uint, 4), Lengths: []uint{2, 4, 3, 7}})
			if f.lib.hdf5 != nil && f.lib.hdf5.chunks != nil && direct != (v.Name == "whole") {
				t.Errorf("%s is unpacked directly: %v", v.Name, direct)
			}
			return nil
		})
	}
}
