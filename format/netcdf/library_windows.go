package netcdf

import (
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/windows"
)

// openLibrary loads netcdf.dll from a folder on the PATH, never from the current one, which holds other people's files.
func openLibrary() (symbol func(name string) (uintptr, error), err error) {
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(folder) {
			continue
		}
		const search = windows.LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | windows.LOAD_LIBRARY_SEARCH_DEFAULT_DIRS
		if handle, err := windows.LoadLibraryEx(filepath.Join(folder, "netcdf.dll"), 0, search); err == nil {
			return func(name string) (uintptr, error) { return windows.GetProcAddress(handle, name) }, nil
		}
	}
	return nil, os.ErrNotExist
}

// processorTime returns how long this process has computed.
func processorTime() time.Duration {
	var created, ended, kernel, user windows.Filetime
	_ = windows.GetProcessTimes(windows.CurrentProcess(), &created, &ended, &kernel, &user) // it fails only on bad arguments
	ticks := func(t windows.Filetime) time.Duration {
		return time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime)
	}
	return 100 * (ticks(kernel) + ticks(user))
}
