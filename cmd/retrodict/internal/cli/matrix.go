package cli

import (
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format"
	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/release"
	"github.com/retrodict/retrodict/report"
)

type matrixCommand struct {
	outputFlags
	release.Sampling
	at, out string
}

func newMatrixCommand() *cobra.Command {
	var m matrixCommand
	cmd := &cobra.Command{
		Use:   "matrix GRID... --at MEASUREMENTS",
		Short: "Build M from forward transport runs",
		Long: `Sample forward runs at the place of each reading, averaged over its period, per unit released,
and write the labelled matrix as CSV.

A grid is a HYSPLIT cdump file, one for each release period, or a FLEXPART NetCDF file with one or
many releases. The measurements are a DATEM file, or a table with lon, lat, start and end.
Readings off the grid, or mostly after the runs end, get no row; a warning lists them.`,
		Example: `  retrodict matrix runs/cdump_* --at samples.txt --released 3 --out matrix.csv
  retrodict matrix grid_conc.nc --at stations.xlsx --species Cs-137 --out matrix.csv
  retrodict solve matrix.csv samples.txt --out result`,
		Args: arguments(1, math.MaxInt),
		RunE: m.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&m.at, "at", "", "the `MEASUREMENTS` whose places and periods are sampled")
	flags.StringVar(&m.out, "out", "", "write the matrix to this CSV `FILE` instead of standard output")
	flags.Float64Var(&m.Released, "released", 0, "the `AMOUNT` that each HYSPLIT run released in all: rate × hours (default 1)")
	flags.Float64Var(&m.Height, "height", 0, "sample the layer that holds this height in `METRES` (default: the lowest)")
	flags.BoolVar(&m.Deposition, "deposition", false, "sample what reached the ground instead of the air")
	flags.BoolVar(&m.Interpolate, "interpolate", false, "interpolate between the four cells around a station")
	flags.StringSliceVar(&m.Species, "species", nil, "keep only these `SPECIES` of the runs, such as Cs-137,I-131")
	m.bind(cmd)
	return cmd
}

func (m *matrixCommand) checkUsage(cmd *cobra.Command) error {
	switch extension := strings.ToLower(filepath.Ext(m.out)); {
	case m.at == "":
		return usagef("--at is missing; name the measurements whose places and periods the runs are sampled at")
	case cmd.Flags().Changed("released") && !(m.Released > 0 && m.Released <= math.MaxFloat64):
		return usagef("--released is %v; give the amount that each run released, above 0", m.Released)
	case !(m.Height >= 0):
		return usagef("--height is %v; give metres above the ground", m.Height)
	case m.Deposition && cmd.Flags().Changed("height"):
		return usagef("--deposition is on the ground; leave out --height")
	case slices.Contains([]string{".npy", ".npz", ".mat", ".nc", ".h5", ".xlsx", ".gz"}, extension):
		return usagef("the matrix is written as CSV, which keeps its labels; end --out in .csv, not %s", extension)
	}
	return m.check(m.out)
}

func (m *matrixCommand) run(cmd *cobra.Command, grids []string) error {
	if err := m.checkUsage(cmd); err != nil {
		return err
	}
	ctx := cmd.Context()
	at, err := format.ReadSchedule(ctx, m.at)
	if err != nil {
		return err
	}
	bar := startProgress(cmd, "sampling")
	m.Progress = bar.set
	matrix, warnings, err := release.Sample(ctx, expandPatterns(grids), at, m.Sampling)
	bar.stop()
	if err != nil {
		return err
	}
	write := func(w io.Writer) error { return report.WriteMatrixCSV(w, matrix) }
	if err := m.write(ctx, output{m.out, write}); err != nil {
		return err
	}
	printWarnings(cmd, warnings)
	switch {
	case m.json:
		return printJSON(cmd, describeMatrix(matrix, warnings))
	case m.out == "":
		return write(cmd.OutOrStdout())
	}
	first, last := matrix.Columns[0], matrix.Columns[len(matrix.Columns)-1]
	if first != last {
		first += " … " + last
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), english.Printable(fmt.Sprintf("%s: %s, with the columns %s", m.out, dataset.ShapeString(matrix.Shape), first)))
	return err
}

// expandPatterns expands runs/cdump_*, which the shells of Windows leave to the program.
func expandPatterns(arguments []string) (paths []string) {
	for _, argument := range arguments {
		var matches []string
		if strings.ContainsAny(argument, "*?") {
			matches, _ = filepath.Glob(argument)
		}
		if matches == nil {
			matches = []string{argument}
		}
		paths = append(paths, matches...)
	}
	return paths
}

func describeMatrix(matrix *dataset.Array, warnings []retrodict.Warning) any {
	type row struct {
		Station string         `json:"station,omitempty"`
		Start   time.Time      `json:"start"`
		End     time.Time      `json:"end"`
		Values  report.Numbers `json:"values"`
	}
	rows, width := make([]row, matrix.Shape[0]), matrix.Shape[1]
	for i := range rows {
		rows[i] = row{Start: matrix.Rows.Start[i], End: matrix.Rows.End[i], Values: matrix.Data[i*width:][:width]}
		if matrix.Rows.Station != nil {
			rows[i].Station = matrix.Rows.Station[i]
		}
	}
	return struct {
		Format   int                 `json:"format"`
		Columns  []string            `json:"columns"`
		Rows     []row               `json:"rows"`
		Warnings []retrodict.Warning `json:"warnings"`
	}{report.ResultFormat, matrix.Columns, rows, append([]retrodict.Warning{}, warnings...)}
}
