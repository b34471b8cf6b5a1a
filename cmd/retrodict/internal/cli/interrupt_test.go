package cli_test

import (
	"bytes"
	"context"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/retrodict/retrodict/cmd/retrodict/internal/cli"
	"github.com/retrodict/retrodict/format/npy"
)

// discScan saves three slices of a disc on the axis, as 12 projections.
func discScan(t *testing.T) string {
	var row []float64
	for s := -11.5; s < 12; s++ {
		row = append(row, math.Sqrt(max(0, 1-s*s/64)))
	}
	var file bytes.Buffer
	if err := npy.Write(&file, []int{12, 3, len(row)}, slices.Repeat(row, 12*3)); err != nil {
		t.Fatal(err)
	}
	return savedAs(t, "disc.npy", file.String())
}

// endsAt is a context that is cancelled when it is asked for the nth time.
type endsAt struct {
	context.Context
	cancel context.CancelFunc
	left   atomic.Int64
}

func (c *endsAt) Err() error {
	if c.left.Add(-1) == 0 {
		c.cancel()
	}
	return c.Context.Err()
}

func TestInterruptAtAnyMomentLeavesNoFile(t *testing.T) {
	runs, readings := backwardCase(t, func(step, cell int) float64 { return float64(step * (cell % 2) * (1 - cell/2)) })
	t.Chdir(t.TempDir())
	commandOutput(t, 0, slices.Concat([]string{"matrix", "--at", readings, "--source", "11,50", "--out", "matrix.csv"}, runs)...)
	for _, line := range [][]string{
		append([]string{"matrix", "--at", readings, "--map", "--out", "new/matrix.npz"}, runs...),
		append([]string{"locate", "--at", readings, "--steady", "--out", "new/located"}, runs[:6]...),
		{"solve", "matrix.csv", readings, "--out", "new/result"},
		{"tomo", discScan(t), "--slices", "1:", "--out", "new/slice.npy", "--deviation", "new/error.tif"},
	} {
		run := func(moment int64) (status int, asked int64) {
			ctx := &endsAt{}
			ctx.left.Store(moment)
			ctx.Context, ctx.cancel = context.WithCancel(t.Context())
			defer ctx.cancel()
			return cli.Run(ctx, line, io.Discard, io.Discard), moment - ctx.left.Load()
		}
		_, moments := run(0)
		if err := os.Rename("new", line[0]); err != nil {
			t.Fatal(line[0], err)
		}
		// The last moment is when all is written, and nothing has its name yet.
		for _, moment := range []int64{1, moments / 10, moments} {
			status, asked := run(max(1, moment))
			left, _ := filepath.Glob("new*")
			if status == 0 && asked <= moment { // threads ask more or less often, and some after the end
				os.RemoveAll("new")
			} else if status != 130 || left != nil {
				t.Errorf("%s, interrupted at check %d of %d, ends with status %d and leaves %v", line[0], moment, moments, status, left)
			}
		}
	}
}
