package cli

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/retrodict/retrodict/format"
	"github.com/retrodict/retrodict/format/npy"
	"github.com/retrodict/retrodict/tomo"
	"github.com/retrodict/retrodict/tomo/phantom"
)

// inTomoFolder moves to a folder with counts.npy: two slices of a disc of attenuation 0.1 and 0.2 in the upper
// right, as 20 projections of a fan whose axis is at column 21.
func inTomoFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	scan := tomo.NewScan(20, 48)
	scan.Angles, scan.SourceToAxis, scan.SourceToDetector, scan.Pixel, scan.Size = tomo.EvenAngles(0, 360, 20), 100, 200, 0.5, 32
	scan.SetAxis(21)
	var counts []float32
	for view := range slices.Chunk(phantom.Phantom{{Density: 0.1, X: 0.3, Y: 0.3, A: 0.4, B: 0.4}}.Sinogram(scan.Geometry), 48) {
		for slice := range 2 {
			for _, v := range view {
				counts = append(counts, float32(50+1000*math.Exp(-float64(v)*float64(1+slice))))
			}
		}
	}
	var file bytes.Buffer
	if err := npy.Write(&file, []int{20, 2, 48}, counts); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile("counts.npy", file.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
}

func runTomoLine(t *testing.T, line string) (status int, stdout, stderr string) {
	var out, errs bytes.Buffer
	status = Run(t.Context(), strings.Fields(line), &out, &errs)
	return status, out.String(), errs.String()
}

func TestTomoFromCountsToSlices(t *testing.T) {
	inTomoFolder(t)
	for _, out := range []string{"slices.tif", "slices.npy"} {
		status, stdout, stderr := runTomoLine(t, "tomo counts.npy --dark 50 --flat 1050 --angles-deg 0:360:20 --fan 100,200 --pixel 0.5 --size 32 "+
			"--axis auto --json --force --report report.html --out "+out)
		var result struct{ Axis float64 }
		if err := json.Unmarshal([]byte(stdout), &result); status != 0 || err != nil || stderr != "" || math.Abs(result.Axis-21) > 0.15 {
			t.Fatalf("status %d, axis %g, %v: %s", status, result.Axis, err, stderr)
		}
		images, err := format.ReadArray(t.Context(), out)
		if err != nil || !slices.Equal(images.Shape, []int{2, 32, 32}) {
			t.Fatalf("%s: %v", out, err)
		}
		for slice := range 2 {
			image := images.Data[slice*32*32:]
			if inside, outside := image[11*32+20], image[20*32+11]; math.Abs(inside/float64(1+slice)-0.1) > 0.005 || outside > 0.005 {
				t.Errorf("%s, slice %d: %g in the disc and %g outside", out, slice, inside, outside)
			}
		}
	}
	if page, _ := os.ReadFile("report.html"); !bytes.Contains(page, []byte("Residual")) {
		t.Error("the report lacks the residual")
	}
}

func TestTomoPartsJoinToTheWhole(t *testing.T) {
	inTomoFolder(t)
	const scan = "counts.npy --dark 50 --flat 1050 --angles-deg 0:360:20 --fan 100,200 --pixel 0.5 --size 32 "
	for _, line := range []string{scan + "--out whole.tif --deviation whole.npy", scan + "--slices :1 --out a.tif --deviation da.npy",
		scan + "--slices 1:9 --out b.npy --deviation db.npy", "--join a.tif b.npy --out joined.tif", "--join da.npy db.npy --out joined.npy"} {
		if status, _, stderr := runTomoLine(t, "tomo "+line); status != 0 {
			t.Fatalf("%s: %s", line, stderr)
		}
	}
	for _, extension := range []string{".tif", ".npy"} {
		whole, _ := os.ReadFile("whole" + extension)
		if joined, _ := os.ReadFile("joined" + extension); len(whole) < 2*32*32*4 || !bytes.Equal(joined, whole) {
			t.Errorf("the %s files differ", extension)
		}
	}
}

func TestTomoMistakes(t *testing.T) {
	inTomoFolder(t)
	for flags, want := range map[string]struct {
		status int
		cause  string
	}{
		"":                                  {exitUsage, "--out is missing"},
		"--out a.jpg":                       {exitUsage, "no known extension"},
		"--out a.npy --fan 100":             {exitUsage, "two positive distances"},
		"--out a.npy --axis left":           {exitUsage, "--axis takes"},
		"--out a.npy --method sart":         {exitUsage, "no method"},
		"--out a.png":                       {exitFailed, "a PNG holds one"},
		"--out a.npy --fan 200,100":         {exitFailed, "before the axis"},
		"--out a.npy --angles-deg 0:3.1:20": {exitFailed, "radians"},
		"--out counts.npy --force":          {exitFailed, "never replaced"},
		"--out a.npy --deviation ./counts.npy --force": {exitFailed, "never replaced"},
		"--out a.npy --deviation d.npy --method fbp":   {exitUsage, "needs the method auto"},
		"--out a.npy --slices 1":                       {exitUsage, "FROM:TO"},
		"--out a.npy --slices 2:4":                     {exitFailed, "past the end"},
		"--out a.npy --join":                           {exitFailed, "square slices"},
		"--out a.npy --join --size 8":                  {exitUsage, "takes only"},
	} {
		if status, _, stderr := runTomoLine(t, "tomo counts.npy "+flags); status != want.status || !strings.Contains(stderr, want.cause) {
			t.Errorf("%q: status %d, %s", flags, status, stderr)
		}
	}
	if files, _ := os.ReadDir("."); len(files) != 1 {
		t.Errorf("files were left: %v", files)
	}
}

func TestTomoDemoBeatsBackProjection(t *testing.T) {
	t.Chdir(t.TempDir())
	status, stdout, stderr := runTomoLine(t, "demo tomo --out demo --json")
	var result struct{ PSNR struct{ Auto, FBP float64 } }
	if err := json.Unmarshal([]byte(stdout), &result); status != 0 || err != nil || result.PSNR.Auto < max(35, result.PSNR.FBP+10) {
		t.Errorf("status %d, %+v, %v: %s", status, result, err, stderr)
	}
}
