package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/retrodict/retrodict/cmd/retrodict/internal/cli"
	"github.com/retrodict/retrodict/format/netcdf"
)

const formatSamples = "../../format/testdata/"

func hdf5Sample(t *testing.T) []byte {
	if err := netcdf.Available(); err != nil {
		t.Skip(err)
	}
	data, err := os.ReadFile(formatSamples + "groups.h5")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// runDamaged runs the command on the data, which must give a result or one error that names the file.
func runDamaged(t *testing.T, data []byte, command string) (message string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "damaged.h5")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, "retrodict", command, path)
	cmd.Stderr = &stderr
	err := cmd.Run()
	message = stderr.String()
	if err != nil && (cmd.ProcessState.ExitCode() != 1 || strings.Count(message, "\n") != 1 || !strings.Contains(message, path)) {
		t.Errorf("it ended with %v and said %.300q", err, message)
	}
	return message
}

func TestHDF5GroupThatLinksToItself(t *testing.T) {
	data := hdf5Sample(t)
	// The superblock's entry for the root group is at byte 56. Copy it, but for its name, over the root's first link.
	copy(data[bytes.Index(data, []byte("SNOD"))+16:], data[64:96])
	if message := runDamaged(t, data, "solve"); !strings.Contains(message, "libnetcdf") {
		t.Errorf("it said %q", message)
	}
}

// The heap of strings is first parsed when text is read, well after the file has opened. An empty object in it is an endless loop.
func TestHDF5HeapThatNeverEnds(t *testing.T) {
	data := hdf5Sample(t)
	heap := bytes.Index(data, []byte("GCOL"))
	clear(data[heap+16 : heap+int(binary.LittleEndian.Uint64(data[heap+8:]))])
	if message := runDamaged(t, data, "inspect"); !strings.Contains(message, "libnetcdf") {
		t.Errorf("it said %q", message)
	}
}

func TestChildReadsAsThisProcessDoes(t *testing.T) {
	hdf5Sample(t)
	for _, name := range []string{"groups.h5", "v73.mat", "classic.nc", "flexpart.nc"} {
		var want, stderr strings.Builder
		if cli.Run(t.Context(), []string{"inspect", formatSamples + name}, &want, &stderr) != 0 {
			t.Fatal(&stderr)
		}
		if got, err := exec.CommandContext(t.Context(), "retrodict", "inspect", formatSamples+name).Output(); err != nil || string(got) != want.String() {
			t.Errorf("%s: %v\n%s\nwant\n%s", name, err, got, &want)
		}
	}
}
