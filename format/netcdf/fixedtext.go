package netcdf

import (
	"slices"

	"github.com/retrodict/retrodict/dataset"
)

// hdf5 holds the functions that read HDF5's strings of fixed length, which is how h5py saves an array of bytes.
// libnetcdf 4.9.0 overruns its buffer on those, so they are read through the HDF5 library that it has loaded.
type hdf5 struct {
	objectCount func(file int64, kinds uint32) int
	objectIDs   func(file int64, kinds uint32, most uint, ids *int64) int
	name        func(id int64, name *byte, size uint) int
	datasetType func(id int64) int64
	isVariable  func(datatype int64) int32
	typeSize    func(datatype int64) uint
	closeType   func(datatype int64) int32
	read        func(id, datatype, memorySpace, fileSpace, transfer int64, into *byte) int32
	chunks      *chunks
}

// findHDF5 returns nil where libnetcdf does not lead to HDF5's functions.
func findHDF5(symbol func(string) (uintptr, error)) *hdf5 {
	h := &hdf5{chunks: findChunks(symbol)}
	if register(symbol, map[string]any{
		"H5Fget_obj_count": &h.objectCount, "H5Fget_obj_ids": &h.objectIDs, "H5Iget_name": &h.name, "H5Dget_type": &h.datasetType,
		"H5Tis_variable_str": &h.isVariable, "H5Tget_size": &h.typeSize, "H5Tclose": &h.closeType, "H5Dread": &h.read,
	}) != "" {
		return nil
	}
	return h
}

// openDatasets lists the datasets that are open in any file. libnetcdf opens all of a file's at once.
func (h *hdf5) openDatasets() []int64 {
	const anyFile, datasets = 0x1f, 2
	if h == nil {
		return nil
	}
	ids := make([]int64, max(0, h.objectCount(anyFile, datasets))+1)
	ids = ids[:max(0, h.objectIDs(anyFile, datasets, uint(len(ids)), &ids[0]))]
	slices.Sort(ids)
	return ids
}

// markFixedText finds the variables of fixed-length strings among the datasets that were not open before this file was.
// Grids of floats get their handles too, for [File.ReadNonzero].
func (f *File) markFixedText(before []int64) {
	h, texts := f.lib.hdf5, map[string]*variable{}
	for i, v := range f.variables {
		if v.Kind == ncString || v.Type == dataset.Float32 && len(v.Stored) > 2 {
			texts["/"+v.Name] = &f.variables[i]
		}
	}
	if len(texts) == 0 {
		return
	}
	name := make([]byte, (maxName+1)*(dataset.MaxNesting+2))
	for _, id := range h.openDatasets() {
		if _, old := slices.BinarySearch(before, id); old || h.name(id, &name[0], uint(len(name))) <= 0 {
			continue
		}
		if v := texts[goString(&name[0])]; v != nil && v.Kind != ncString {
			v.Dataset = id
		} else if v != nil {
			datatype := h.datasetType(id)
			if h.isVariable(datatype) == 0 {
				v.Dataset, v.Letters = id, int(h.typeSize(datatype))
			}
			h.closeType(datatype)
		}
	}
}

func (h *hdf5) readFixedText(id int64, into []byte) error {
	datatype := h.datasetType(id)
	defer h.closeType(datatype)
	if h.read(id, datatype, 0, 0, 0, &into[0]) < 0 {
		return dataset.Malformed("the text cannot be read; copy or save the file again")
	}
	return nil
}
