package cli

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/deblur"
)

// inDeblurFolder moves to a folder with a shaken photograph, its kernel, and a kernel of zeros.
func inDeblurFolder(t *testing.T) deblur.Simulation {
	t.Chdir(t.TempDir())
	s := deblur.Simulate(180, 140, 9, 1)
	for name, write := range map[string]func(io.Writer) error{
		"shaken.png": pictureWriter(".png", s.Blurred),
		"psf.npy":    kernelWriter(".npy", s.Kernel),
		"zero.npy":   pictureWriter(".npy", dataset.NewPicture(3, 3, 1, dataset.DepthFloat)),
	} {
		var file bytes.Buffer
		if err := write(&file); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, file.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func TestDeblurWritesWhatWasAsked(t *testing.T) {
	truth := inDeblurFolder(t)
	for _, flags := range []string{"--kernel-out found.png --report page.html", "--kernel found.png", "--kernel psf.npy"} {
		var stdout, stderr bytes.Buffer
		if status := Run(t.Context(), strings.Fields("deblur shaken.png --out sharp.tif --force --json "+flags), &stdout, &stderr); status != 0 {
			t.Fatalf("%s: status %d: %s", flags, status, &stderr)
		}
		var result struct {
			Kernel     struct{ Estimated bool }
			Provenance struct{ Inputs []struct{ SHA256 string } }
		}
		if err := json.Unmarshal(stdout.Bytes(), &result); err != nil {
			t.Fatal(err)
		}
		if result.Kernel.Estimated != strings.Contains(flags, "--kernel-out") || len(result.Provenance.Inputs[0].SHA256) != 64 {
			t.Errorf("%s: %+v", flags, result)
		}
		sharp, err := deblur.ReadPicture(t.Context(), "sharp.tif")
		if err != nil {
			t.Fatal(err)
		}
		if gain := deblur.PSNR(sharp, truth.Sharp, 2) - deblur.PSNR(truth.Blurred, truth.Sharp, 2); !(gain > 4) || sharp.Depth != dataset.Depth8 {
			t.Errorf("%s: a %v picture that gains %.1f dB", flags, sharp.Depth, gain)
		}
	}
	if page, _ := os.ReadFile("page.html"); bytes.Count(page, []byte("<img")) != 4 {
		t.Errorf("the report has %d pictures, want 4", bytes.Count(page, []byte("<img")))
	}
}

func TestDeblurNamesTheCause(t *testing.T) {
	inDeblurFolder(t)
	for _, c := range []struct {
		line, want string
		status     int
	}{
		{"shaken.png", "--out is missing", 2},
		{"shaken.png --out a.gif", "no known extension", 2},
		{"shaken.png --out a.png --method wiener", "choose auto or map", 2},
		{"shaken.png --out a.png --kernel psf.npy --kernel-size 9", "leave one out", 2},
		{"shaken.png --out a.png --kernel-size 500", "larger than the picture", 1},
		{"shaken.png --out a.png --kernel zero.npy", "zero.npy: the kernel sums to zero", 1},
		{"psf.npy --out a.png --kernel shaken.png", "larger than the picture", 1},
		{"shaken.png --out shaken.png", "never replaced", 1},
	} {
		var stderr bytes.Buffer
		if status := Run(t.Context(), strings.Fields("deblur "+c.line), io.Discard, &stderr); status != c.status || !strings.Contains(stderr.String(), c.want) {
			t.Errorf("%s: status %d, %s", c.line, status, &stderr)
		}
	}
}
