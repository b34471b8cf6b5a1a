package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format"
	"github.com/retrodict/retrodict/format/npy"
	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/jsonnum"
	"github.com/retrodict/retrodict/report"
	"github.com/retrodict/retrodict/transport"
)

type matrixCommand struct {
	outputFlags
	transport.Sampling
	decay   decayFlags
	grid    transport.GridRows
	at, out string

	// These are for backward runs.
	sources      []transport.Source
	isMap        bool
	layout       transport.MapLayout
	axes         []string
	member       int
	timeResolved bool
}

func newMatrixCommand() *cobra.Command {
	var m matrixCommand
	cmd := &cobra.Command{
		Use:   "matrix RUNS... --at MEASUREMENTS",
		Short: "Build M from transport runs",
		Long: `Build the labelled source-receptor matrix: what each reading would be, in its own unit, per unit released.

Forward runs are HYSPLIT cdump files, one for each release period, or FLEXPART NetCDF files with one
or many releases. They are sampled in the air, on the ground or as a dose rate, by each reading's kind.
Backward runs are FLEXPART NetCDF, SRM or HYSPLIT cdump files, or STILT or NAME footprints. They give
the matrix of a known site (--source) or of a map of fluxes (--map).

The measurements are a DATEM file, or a table with lon, lat, start and end.
Readings that the runs do not cover get no row; a warning lists them.`,
		Example: `  retrodict matrix runs/cdump_* --at samples.txt --released 3 --out matrix.csv
  retrodict matrix grid_conc.nc --at network.csv --cloud 1.7e-14 --ground 2.4e-16 --grid 0.1 --out matrix.npz
  retrodict matrix srm/*.gz --at samples.csv --source 60.8,55.7 --nuclide Ru-106 --out matrix.csv
  retrodict matrix footprints/*_foot.nc --at towers.csv --out matrix.npz
  retrodict solve matrix.csv samples.txt --out result`,
		Args: arguments(1, math.MaxInt),
		RunE: m.run,
	}
	m.bindFlags(cmd.Flags())
	m.bind(cmd)
	return cmd
}

func (m *matrixCommand) run(cmd *cobra.Command, runs []string) error {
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
	matrix, warnings, err := m.build(cmd, expandPatterns(runs), at)
	bar.stop()
	if err != nil {
		return err
	}
	fitsText := matrix.Shape[0]*matrix.Shape[1] <= mostInText
	write := func(w io.Writer) error { return report.WriteMatrixCSV(w, matrix) }
	if strings.EqualFold(filepath.Ext(m.out), ".npz") {
		write = func(w io.Writer) error { return npy.WriteLabelled(w, matrix) }
	} else if matrix.Stored != nil && !fitsText {
		return fmt.Errorf("a matrix of %s is too large to write out as text; end --out in .npz", dataset.ShapeString(matrix.Shape))
	}
	if err := m.write(ctx, output{m.out, write}); err != nil {
		return err
	}
	printWarnings(cmd, withFlagHints(warnings, m.at))
	switch {
	case m.json:
		return printJSON(cmd, describeMatrix(matrix, warnings, fitsText))
	case m.out == "":
		if matrix.Unit != "" {
			cmd.PrintErrf("note: the unknowns are in %s\n", matrix.Unit)
		}
		return write(cmd.OutOrStdout())
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), english.Printable(m.out+": "+summariseMatrix(matrix)))
	return err
}

// mostInText is the most entries of a map's matrix, or of one in JSON, that are written out in full.
const mostInText = 1 << 28

func (m *matrixCommand) build(cmd *cobra.Command, runs []string, at *dataset.Measurements) (*dataset.Array, []retrodict.Warning, error) {
	m.Nuclide, m.HalfLife, m.Decay, m.Reference = m.decay.Nuclide, m.decay.HalfLife, m.decay.Decay, m.decay.Reference
	if m.sources == nil && !m.isMap {
		isBackward, isFootprint := peekAtRun(cmd.Context(), runs[0])
		switch {
		case !isBackward && firstGiven(cmd, backwardFlags...) == "":
			return transport.Sample(cmd.Context(), runs, at, m.Sampling)
		case !isFootprint:
			return nil, nil, fmt.Errorf("%s: backward runs need a site, as --source LON,LAT, or --map for a map of fluxes; to find the site, use: retrodict locate", runs[0])
		case firstGiven(cmd, forwardFlags...) != "":
			return nil, nil, usagef("%s is for forward runs, and %s holds footprints", firstGiven(cmd, forwardFlags...), runs[0])
		}
	}
	matrix, warnings, err := m.buildBackward(cmd.Context(), runs, at)
	if errors.Is(err, format.ErrForward) {
		err = fmt.Errorf("%w, or leave out --source and --map", err)
	}
	return matrix, warnings, err
}

// peekAtRun tells what kind of run a file holds. What is wrong with it is left to its reader, and so is a pipe, which can be read only once.
func peekAtRun(ctx context.Context, path string) (isBackward, isFootprint bool) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false, false
	}
	file, err := format.Open(ctx, path)
	if err != nil {
		return false, false
	}
	defer file.Close()
	return file.IsBackward(), file.IsFootprint()
}

func (m *matrixCommand) buildBackward(ctx context.Context, runs []string, at *dataset.Measurements) (*dataset.Array, []retrodict.Warning, error) {
	options := transport.Options{Axes: m.axes, Species: append(m.Species, "")[0], Released: m.Released, Progress: m.Progress,
		Nuclide: m.Nuclide, HalfLife: m.HalfLife, Decay: m.Decay, Reference: m.Reference, TimeResolved: m.timeResolved}
	if m.sources == nil {
		options.Layers, options.Steady = 1, m.layout.Step == 0
	}
	f, err := transport.Load(ctx, runs, at, options)
	if err != nil {
		return nil, nil, err
	}
	var fields []transport.Field
	switch members := f.Members(); {
	case m.member > members:
		return nil, nil, fmt.Errorf("--member is %d, but no sample has more than %s", m.member, english.Count(members, "run"))
	case m.member > 0:
		fields = f.Member(m.member - 1)
	case members > 1:
		f.Warnings = append(f.Warnings, retrodict.Warningf("ensemble_mean",
			"samples have up to %d runs, and the matrix is their mean; write each with --member, for solve --ensemble", members))
		fallthrough
	default:
		fields = f.Mean()
	}
	if m.sources == nil {
		matrix, err := f.MapMatrix(fields, m.layout)
		return matrix, f.Warnings, err
	}
	matrix, warnings, err := f.SourceMatrix(fields, m.sources, m.Interpolate)
	return matrix, append(f.Warnings, warnings...), err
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

func summariseMatrix(matrix *dataset.Array) string {
	text := dataset.ShapeString(matrix.Shape)
	if matrix.Columns != nil {
		if text += ", with the columns " + matrix.Columns[0]; len(matrix.Columns) > 1 {
			text += " … " + matrix.Columns[len(matrix.Columns)-1]
		}
	} else {
		var axes []string
		for _, axis := range matrix.Axes[1:] {
			axes = append(axes, fmt.Sprint(axis.Name, "=", axis.Size))
		}
		text += ", with the axes " + strings.Join(axes, ", ")
	}
	if matrix.Unit != "" {
		text += "; the unknowns are in " + matrix.Unit
	}
	return text
}

// describeMatrix returns what --json prints. The rows' values are left out of a matrix too large for text.
func describeMatrix(matrix *dataset.Array, warnings []retrodict.Warning, withValues bool) any {
	type row struct {
		Station string          `json:"station,omitempty"`
		Start   time.Time       `json:"start,omitzero"`
		End     time.Time       `json:"end,omitzero"`
		Values  jsonnum.Numbers `json:"values,omitempty"`
	}
	type axis struct {
		Name string `json:"name"`
		Size int    `json:"size"`
	}
	var axes []axis
	for _, a := range matrix.Axes[1:] {
		axes = append(axes, axis{a.Name, a.Size})
	}
	rows, labels := make([]row, matrix.Shape[0]), matrix.Rows
	for i := range rows {
		if withValues {
			rows[i].Values = report.MatrixRow(matrix, i, make([]float64, matrix.Shape[1]))
		}
		if labels.Start != nil && labels.End != nil && !labels.Undated {
			rows[i].Start, rows[i].End = labels.Start[i], labels.End[i]
		}
		if labels.Station != nil {
			rows[i].Station = labels.Station[i]
		}
	}
	return struct {
		Format   int                 `json:"format"`
		Columns  []string            `json:"columns"`
		Axes     []axis              `json:"axes"`
		Unit     string              `json:"unit,omitempty"`
		Rows     []row               `json:"rows"`
		Warnings []retrodict.Warning `json:"warnings"`
	}{report.ResultFormat, report.MatrixHeaders(matrix), axes, matrix.Unit, rows, append([]retrodict.Warning{}, warnings...)}
}
