package cli

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
	"github.com/retrodict/retrodict/transport"
)

// The flags that serve only some of the things that matrix does.
var (
	forwardFlags  = []string{"height", "deposition", "cloud", "ground", "grid", "grid-box", "grid-time", "grid-kind"}
	backwardFlags = []string{"axes", "member", "time-resolved"}
	mapFlags      = []string{"map-step", "coarsen"}
)

const timeResolvedUsage = "read NAME's footprints hour by hour of release (fp_HiTRes), in place of their sums"

func (m *matrixCommand) bindFlags(flags *pflag.FlagSet) {
	flags.StringVar(&m.at, "at", "", "the `MEASUREMENTS` whose places and periods are sampled")
	flags.StringVar(&m.out, "out", "", "write the matrix to this `FILE`, as CSV or, for a large one, as .npz, instead of standard output")
	flags.Float64Var(&m.Released, "released", 0, "the `AMOUNT` that each HYSPLIT run released in all: rate × hours (default 1)")
	flags.Float64Var(&m.Height, "height", 0, "sample the layer that holds this height in `METRES`, for readings without their own (default: the lowest)")
	flags.BoolVar(&m.Deposition, "deposition", false, "sample the ground instead of the air, for readings that state no kind or unit")
	flags.BoolVar(&m.Interpolate, "interpolate", false, "interpolate between the four cells around a station or a source")
	flags.StringSliceVar(&m.Species, "species", nil, "keep only these `SPECIES`, such as Cs-137,I-131")
	m.decay.bind(flags)
	m.Cloud, m.Ground = map[string]float64{}, map[string]float64{}
	flags.Func("cloud", "dose-rate `COEFFICIENTS` of the air in Sv/s per Bq/m³, as NUCLIDE=VALUE,... or one value", coefficientsInto(m.Cloud))
	flags.Func("ground", "dose-rate `COEFFICIENTS` of the deposit in Sv/s per Bq/m², likewise", coefficientsInto(m.Ground))

	flags.Func("grid", "add rows for a map of the forecast, with this `SPACING` in degrees, or \"runs\" for the runs' own cells", func(text string) error {
		var isNumber bool
		if m.grid.Spacing, isNumber = cell.Number(text); text != "runs" && !(isNumber && m.grid.Spacing > 0) {
			return errors.New("give degrees above 0, or \"runs\"")
		}
		m.Grid = &m.grid
		return nil
	})
	flags.Float64SliceVar(&m.grid.Box, "grid-box", nil, "the grid's edges, as `WEST,SOUTH,EAST,NORTH` (default: those of the runs)")
	flags.Lookup("grid-box").DefValue = ""
	flags.Func("grid-time", "the grid's `PERIOD`: a time, START/END or START/END/STEP; may be repeated (default: from the last reading to the runs' end)", m.addGridPeriods)
	flags.StringVar(&m.grid.Medium, "grid-kind", "", "the grid's `KIND`: air, ground or dose (default: the first reading's)")

	flags.Func("source", "build M from backward runs for the site `[NAME=]LON,LAT[,HEIGHT]`; may be repeated", m.addSource)
	flags.BoolVar(&m.isMap, "map", false, "build M from backward runs for a map of surface fluxes (the default for STILT and NAME)")
	flags.Func("map-step", "give the map a flux for each step of this `LENGTH`, such as 24h (default: a steady flux)", func(text string) (err error) {
		m.layout.Step, err = parseSpan(text)
		return err
	})
	flags.IntVar(&m.layout.Coarsen, "coarsen", 0, "join `N` × N cells of the runs into one of the map")
	flags.StringSliceVar(&m.axes, "axes", nil, "the `AXES` of bare backward arrays after the readings, such as time,lat,lon")
	flags.BoolVar(&m.timeResolved, "time-resolved", false, timeResolvedUsage)
	flags.IntVar(&m.member, "member", 0, "take the `K`-th of each sample's backward runs (default: their mean)")
}

func coefficientsInto(coefficients map[string]float64) func(string) error {
	return func(list string) error {
		for item := range strings.SplitSeq(list, ",") {
			name, number := "", item
			if before, after, named := strings.Cut(item, "="); named {
				name, number = strings.TrimSpace(before), after
			}
			value, isNumber := cell.Plain(strings.TrimSpace(number))
			if _, repeated := coefficients[name]; !isNumber || !(value >= 0) || repeated {
				return errors.New("give each nuclide one value of 0 or more, as in I-131=1.7e-14,Cs-137=2.6e-14")
			}
			coefficients[name] = value
		}
		return nil
	}
}

func (m *matrixCommand) addSource(text string) error {
	var source transport.Source
	if at := strings.LastIndexByte(text, '='); at >= 0 {
		source.Name, text = strings.TrimSpace(text[:at]), text[at+1:]
	}
	parts := strings.Split(text+",0", ",")
	if len(parts) == 3 || len(parts) == 4 {
		var ok [3]bool
		source.Lon, ok[0] = cell.Degrees(strings.TrimSpace(parts[0]), "EW")
		source.Lat, ok[1] = cell.Degrees(strings.TrimSpace(parts[1]), "NS")
		source.Height, ok[2] = cell.Plain(strings.TrimSpace(strings.TrimSuffix(parts[2], "m")))
		if !slices.Contains(ok[:], false) && source.Height >= 0 {
			m.sources = append(m.sources, source)
			return nil
		}
	}
	return errors.New("give the longitude, the latitude and perhaps metres above the ground, as in 141.03,37.42,50")
}

func (m *matrixCommand) addGridPeriods(text string) error {
	const most = 10_000
	parts := strings.Split(text, "/")
	if len(parts) > 3 {
		return errors.New("write START/END or START/END/STEP, with times such as 2024-02-01T03:00Z")
	}
	start, err := cell.ParseTime(parts[0])
	if err != nil {
		return err
	}
	end, err := cell.ParseTime(parts[min(1, len(parts)-1)])
	step := end.Sub(start)
	if err == nil && len(parts) == 3 {
		step, err = parseSpan(parts[2])
	}
	if err == nil && (end.Before(start) || end.Sub(start)/most > step) {
		err = fmt.Errorf("the end must not come before the start, and there may be at most %d steps", most)
	}
	for from := start; err == nil; {
		to := slices.MinFunc([]time.Time{from.Add(step), end}, time.Time.Compare)
		if m.grid.Periods, from = append(m.grid.Periods, dataset.Period{Start: from, End: to}), to; to.Equal(end) {
			break
		}
	}
	return err
}

// firstGiven returns the first of some flags that the user gave, or "".
func firstGiven(cmd *cobra.Command, names ...string) string {
	if k := slices.IndexFunc(names, cmd.Flags().Changed); k >= 0 {
		return "--" + names[k]
	}
	return ""
}

func (m *matrixCommand) checkUsage(cmd *cobra.Command) error {
	m.isMap = m.isMap || firstGiven(cmd, mapFlags...) != ""
	backward := firstGiven(cmd, slices.Concat([]string{"source", "map"}, mapFlags, backwardFlags)...)
	switch extension := strings.ToLower(filepath.Ext(m.out)); {
	case m.at == "":
		return usagef("--at is missing; name the measurements whose places and periods the runs are sampled at")
	case cmd.Flags().Changed("released") && !(m.Released > 0 && m.Released <= math.MaxFloat64):
		return usagef("--released is %v; give the amount that each run released, above 0", m.Released)
	case !(m.Height >= 0):
		return usagef("--height is %v; give metres above the ground", m.Height)
	case m.Deposition && cmd.Flags().Changed("height"):
		return usagef("--deposition is on the ground; leave out --height")
	case m.sources != nil && m.isMap:
		return usagef("--source is one site, and %s a whole map; give one of them", firstGiven(cmd, append([]string{"map"}, mapFlags...)...))
	case backward != "" && firstGiven(cmd, forwardFlags...) != "":
		return usagef("%s is for forward runs, and %s for backward runs; leave out one of them", firstGiven(cmd, forwardFlags...), backward)
	case backward != "" && len(m.Species) > 1:
		return usagef("--species picks one species of backward runs; leave it out to keep all")
	case m.Grid == nil && firstGiven(cmd, "grid-box", "grid-time", "grid-kind") != "":
		return usagef("%s needs --grid, with a spacing in degrees or \"runs\"", firstGiven(cmd, "grid-box", "grid-time", "grid-kind"))
	case cmd.Flags().Changed("member") && m.member < 1, cmd.Flags().Changed("coarsen") && m.layout.Coarsen < 1:
		return usagef("--member and --coarsen count from 1")
	case slices.Contains([]string{".npy", ".mat", ".nc", ".h5", ".xlsx", ".gz"}, extension):
		return usagef("the matrix is written as CSV or npz, which keep its labels; end --out in .csv or .npz, not %s", extension)
	}
	return m.check(m.out)
}
