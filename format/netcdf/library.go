package netcdf

import (
	"runtime"
	"sync"

	"github.com/ebitengine/purego"

	"github.com/retrodict/retrodict/dataset"
)

// library holds the functions of libnetcdf, named as in netcdf.h. Call them only inside [call].
type library struct {
	open          func(path string, mode int32, id *int32) int32
	openMem       func(name string, mode int32, size uint, memory *byte, id *int32) int32
	close         func(id int32) int32
	strerror      func(status int32) string
	inqGrps       func(id int32, count, ids *int32) int32
	inqGrpname    func(id int32, name *byte) int32
	inqVarids     func(id int32, count, ids *int32) int32
	inqVar        func(id, variable int32, name *byte, kind, axes, dimensions, attributes *int32) int32
	inqDimlen     func(id, dimension int32, length *uint) int32
	inqDimname    func(id, dimension int32, name *byte) int32
	inqVarFill    func(id, variable int32, unfilled *int32, fill *byte) int32
	inqAtt        func(id, variable int32, name string, kind *int32, length *uint) int32
	getAttDouble  func(id, variable int32, name string, values *float64) int32
	getAttText    func(id, variable int32, name string, text *byte) int32
	getAttString  func(id, variable int32, name string, texts **byte) int32
	getVaraDouble func(id, variable int32, start, count *uint, values *float64) int32
	getVarText    func(id, variable int32, text *byte) int32
	getVarString  func(id, variable int32, texts **byte) int32
	freeString    func(count uint, texts **byte) int32

	hdf5   *hdf5
	linker *linker
	jobs   chan func()
}

var load = sync.OnceValues(func() (*library, error) {
	lib := &library{jobs: make(chan func())}
	// The library is not safe for threads, and HDF5 prints its errors on any thread but the one that set it up.
	go func() {
		runtime.LockOSThread()
		for job := range lib.jobs {
			job()
		}
	}()
	symbol, err := openLibrary()
	if err != nil {
		return nil, dataset.Unsupported("NetCDF, HDF5 and MAT 7.3 files need the library libnetcdf, which was not found; install it with: %s", installCommand())
	}
	missing := register(symbol, map[string]any{
		"nc_open": &lib.open, "nc_open_mem": &lib.openMem, "nc_close": &lib.close, "nc_strerror": &lib.strerror,
		"nc_inq_grps": &lib.inqGrps, "nc_inq_grpname": &lib.inqGrpname, "nc_inq_varids": &lib.inqVarids, "nc_inq_var": &lib.inqVar,
		"nc_inq_dimlen": &lib.inqDimlen, "nc_inq_att": &lib.inqAtt, "nc_get_att_double": &lib.getAttDouble,
		"nc_get_att_text": &lib.getAttText, "nc_get_att_string": &lib.getAttString, "nc_get_vara_double": &lib.getVaraDouble,
		"nc_inq_dimname": &lib.inqDimname, "nc_inq_var_fill": &lib.inqVarFill,
		"nc_get_var_text": &lib.getVarText, "nc_get_var_string": &lib.getVarString, "nc_free_string": &lib.freeString,
	})
	if missing != "" {
		return nil, dataset.Unsupported("the installed libnetcdf lacks %s; install version 4.6 or later with: %s", missing, installCommand())
	}
	lib.hdf5, lib.linker = findHDF5(symbol), findLinker(symbol)
	return lib, nil
})

// register points Go functions at those of a library, and returns the name of one that it lacks, if any.
func register(symbol func(string) (uintptr, error), functions map[string]any) (missing string) {
	for name, function := range functions {
		address, err := symbol(name)
		if err != nil {
			return name
		}
		purego.RegisterFunc(function, address)
	}
	return ""
}

// Available returns nil if libnetcdf can be loaded, and otherwise says how to install it.
func Available() error {
	_, err := load()
	return err
}

func installCommand() string {
	switch runtime.GOOS {
	case "darwin":
		return "brew install netcdf"
	case "windows":
		return "conda install -c conda-forge libnetcdf (netcdf.dll must be on the PATH)"
	}
	return "sudo apt install libnetcdf-dev (or: sudo dnf install netcdf)"
}

// call runs a job on the library's own thread.
func (lib *library) call(job func() error) error {
	done := make(chan error)
	lib.jobs <- func() { done <- job() }
	return <-done
}

func (lib *library) check(status int32) error {
	const hdfError, notBuilt, noFilter = -101, -128, -136
	switch {
	case status == 0:
		return nil
	case status == hdfError:
		return dataset.Malformed("libnetcdf cannot read the file (%s): it is damaged or cut short, still open in another program, "+
			"too large for the memory, or in a newer HDF5 layout than the library knows; copy it again, or save it without libver='latest'", lib.strerror(status))
	case status == notBuilt || status == noFilter:
		return dataset.Unsupported("libnetcdf lacks a feature that the file needs (%s); save it with gzip compression or none", lib.strerror(status))
	}
	return dataset.Malformed("libnetcdf cannot read the file (%s); copy or save it again", lib.strerror(status))
}
