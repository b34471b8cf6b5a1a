//go:build !windows

package netcdf

import (
	"fmt"
	"os"
	"runtime"
	"syscall"
	"time"

	"github.com/ebitengine/purego"
)

// openLibrary loads libnetcdf from the system, or from the active conda environment, and returns a way to find its functions.
func openLibrary() (symbol func(name string) (uintptr, error), err error) {
	plain := "libnetcdf.so"
	var names []string
	if runtime.GOOS == "darwin" {
		plain = "libnetcdf.dylib"
		names = []string{"/opt/homebrew/lib/" + plain, "/usr/local/lib/" + plain, "/opt/local/lib/" + plain}
	} else {
		names = []string{plain}
		for _, version := range [...]int{19, 22, 23, 24, 21, 20, 18, 15} {
			names = append(names, fmt.Sprintf("%s.%d", plain, version))
		}
	}
	if conda := os.Getenv("CONDA_PREFIX"); conda != "" {
		names = append(names, conda+"/lib/"+plain)
	}
	for _, name := range names {
		var handle uintptr
		if handle, err = purego.Dlopen(name, purego.RTLD_LAZY|purego.RTLD_LOCAL); err == nil {
			return func(name string) (uintptr, error) { return purego.Dlsym(handle, name) }, nil
		}
	}
	return nil, err
}

// processorTime returns how long this process has computed.
func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
