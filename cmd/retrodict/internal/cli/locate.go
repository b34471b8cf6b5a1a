package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format"
	"github.com/retrodict/retrodict/internal/parallel"
	"github.com/retrodict/retrodict/locate"
	"github.com/retrodict/retrodict/problemfile"
	"github.com/retrodict/retrodict/report"
	"github.com/retrodict/retrodict/transport"
)

type locateCommand struct {
	outputFlags
	// keys are the flags that a problem file may hold, and the fields.
	keys                 *pflag.FlagSet
	fields               []string
	at, sites, unit, out string
	reading              transport.Options
	decay                decayFlags
	options              locate.Options
}

func newLocateCommand() *cobra.Command {
	var l locateCommand
	cmd := &cobra.Command{
		Use:   "locate {FIELDS... --at MEASUREMENTS | PROBLEM.toml}",
		Short: "Find where, when and how much was released, from backward runs",
		Long: `Map the probability of a source's place, with its time, height and amount.

FIELDS are backward runs: FLEXPART NetCDF, SRM or HYSPLIT cdump files, or STILT or NAME footprints.
They are matched to the measurements by station or position, and by time. Several runs for one sample
are an ensemble. A bare array has the readings first and needs --axes; without a time axis, the release
is steady and its total is a rate. Give the non-detections too: they rule places out.

PROBLEM.toml holds the key fields, and any flag below except --out, --json and --force.`,
		Example: `  retrodict locate grid_time_*.nc --at samples.csv --unit kg --out located
  retrodict locate srm/*.gz --at samples.csv --nuclide Xe-133 --sites facilities.csv
  retrodict locate plumes.npz:fields --axes y,x --at beams.csv --background
  retrodict locate located/problem.toml --level 0.95`,
		RunE: l.run,
	}
	flags := problemfile.NewKeys()
	flags.StringVar(&l.at, "at", "", "the `MEASUREMENTS`: a table of samples with their values")
	flags.StringVar(&l.sites, "sites", "", "rank the known facilities in this `TABLE` of name, lon and lat")
	flags.StringSliceVar(&l.reading.Axes, "axes", nil, "the `AXES` of a bare array after the readings, such as time,lat,lon, or y,x in metres")
	flags.BoolVar(&l.options.Background, "background", false, "learn a constant background for each station")
	flags.StringVar(&l.reading.Species, "species", "", "use only the readings of this `SPECIES`")
	flags.BoolVar(&l.reading.Steady, "steady", false, "take the release as constant throughout, and estimate its rate per second")
	flags.BoolVar(&l.reading.TimeResolved, "time-resolved", false, timeResolvedUsage)
	flags.Float64Var(&l.reading.Released, "released", 0, "the `AMOUNT` that each HYSPLIT run released in all: rate × hours (default 1)")
	l.decay.bind(flags)
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Value.Type() == "func" {
			flag.Value = &rememberedValue{Value: flag.Value}
		}
	})
	flags.StringVar(&l.unit, "unit", "", "`UNIT` of the amounts, such as TBq; a label only")
	flags.Float64Var(&l.options.WindError, "wind-error", locate.DefaultWindError, "typical error of the model's trajectories, as a `SHARE` of their length; no reading can reveal it")
	flags.Float64Var(&l.options.Level, "level", 0.9, "`PROBABILITY` of the region and the intervals")
	flags.Uint64Var(&l.options.Seed, "seed", problemfile.DefaultSeed, "start of the random numbers")
	cmd.Flags().AddFlagSet(flags)
	cmd.Flags().StringVar(&l.out, "out", "", "write report.html, result.json, map.npz, region.geojson and problem.toml to `DIR`")
	l.bind(cmd)

	l.keys = problemfile.NewKeys()
	l.keys.StringSliceVar(&l.fields, "fields", nil, "")
	l.keys.AddFlagSet(flags)
	problemfile.MarkPaths(l.keys, "fields", "at", "sites")
	return cmd
}

// rememberedValue keeps the text that a flag was given, so that a problem file can repeat it.
type rememberedValue struct {
	pflag.Value
	text string
}

func (v *rememberedValue) Set(text string) error {
	v.text = text
	return v.Value.Set(text)
}

func (v *rememberedValue) String() string { return v.text }
func (v *rememberedValue) Type() string   { return "string" }

func (l *locateCommand) takeArguments(cmd *cobra.Command, args []string) error {
	if err := arguments(1, math.MaxInt)(cmd, args); err != nil {
		return err
	}
	switch {
	case !problemfile.Is(args[0]):
		l.fields, l.keys.Lookup("fields").Changed = args, true
	case len(args) > 1:
		return usagef("%s names its own fields; leave out %s", args[0], args[1])
	default:
		if err := problemfile.Read(args[0], l.keys); err != nil {
			return err
		}
		if len(l.fields) == 0 {
			return fmt.Errorf(`%s names no fields; add a line such as fields = ["runs/*.nc"]`, args[0])
		}
	}
	l.fields = expandPatterns(l.fields)
	switch released := l.reading.Released; {
	case l.at == "":
		return usagef("name the table of measurements with --at")
	case !(l.options.Level > 0 && l.options.Level < 1):
		return usagef("--level is %v; give a probability between 0 and 1, such as 0.9", l.options.Level)
	case !(l.options.WindError > 0 && l.options.WindError <= 1):
		return usagef("--wind-error is %v; give a share of the distance travelled, above 0 and up to 1, such as 0.15", l.options.WindError)
	case l.keys.Changed("released") && !(released > 0 && released <= math.MaxFloat64):
		return usagef("--released is %v; give the amount that each run released, above 0", released)
	}
	return nil
}

func (l *locateCommand) run(cmd *cobra.Command, args []string) error {
	ctx := cmd.Context()
	if err := l.takeArguments(cmd, args); err != nil {
		return err
	}
	files := append(report.LocationFiles(), problemfile.Name)
	if err := l.check(inFolder(l.out, files)...); err != nil {
		return err
	}
	bar := startProgress(cmd, "locating")
	defer bar.stop()
	l.reading.Progress, l.options.Progress = func(done float64) { bar.set(done / 2) }, func(done float64) { bar.set(0.5 + done/2) }
	fields, err := l.load(ctx)
	if err != nil {
		return err
	}
	var shown report.Location
	if shown.Result, err = locate.Locate(ctx, fields, &l.options); errors.Is(err, locate.ErrNothingToLocate) {
		bar.stop()
		printWarnings(cmd, fields.Warnings)
		return fmt.Errorf("%s: %w", l.at, err)
	} else if err != nil {
		return err
	}
	if l.json || l.out != "" {
		if shown.Provenance, err = l.provenance(ctx); err != nil {
			return err
		}
	}
	writers := shown.Writers()
	writers[problemfile.Name] = textWriter(shown.Provenance.ProblemFile)
	if err := l.write(ctx, folderOutputs(l.out, files, writers)...); err != nil {
		return err
	}
	bar.stop()
	if l.json {
		err = printJSON(cmd, shown.JSON())
	} else {
		err = shown.WriteText(cmd.OutOrStdout(), styleOf(cmd.OutOrStdout()))
	}
	if printWarnings(cmd, shown.Warnings); l.out != "" {
		printWritten(cmd, l.out, files)
	}
	return err
}

func textWriter(text string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}
}

// load reads the sites into the options, and returns the fields with their readings.
func (l *locateCommand) load(ctx context.Context) (*transport.Fields, error) {
	at, err := format.ReadMeasurements(ctx, l.at)
	if err != nil {
		return nil, err
	}
	if l.sites != "" {
		table, err := format.ReadSchedule(ctx, l.sites)
		if err != nil {
			return nil, err
		}
		if l.options.Sites, err = locate.SitesOf(table); err != nil {
			return nil, fmt.Errorf("%s: %w", l.sites, err)
		}
	}
	l.reading.Nuclide, l.reading.HalfLife, l.reading.Decay, l.reading.Reference = l.decay.Nuclide, l.decay.HalfLife, l.decay.Decay, l.decay.Reference
	fields, err := transport.Load(ctx, l.fields, at, l.reading)
	if err != nil {
		return nil, err
	}
	fields.Unit, fields.Warnings = cmp.Or(l.unit, fields.Unit), withFlagHints(fields.Warnings, l.at)
	for _, message := range at.Warnings {
		fields.Warnings = append(fields.Warnings, retrodict.Warningf("records_left_out", "%s", message))
	}
	return fields, nil
}

func (l *locateCommand) provenance(ctx context.Context) (p report.Provenance, err error) {
	p = report.Provenance{Version: version(), Settings: problemfile.Given(l.keys, "level"), Seed: l.options.Seed}
	add := func(role string, specs ...string) {
		for _, spec := range specs {
			if input := (dataset.Input{Role: role}); spec != "" {
				input.Path, input.Name = format.Split(spec)
				p.Inputs = append(p.Inputs, input)
			}
		}
	}
	add("measurements", l.at)
	add("sites", l.sites)
	add("fields", l.fields...)
	failures := make([]error, len(p.Inputs))
	parallel.For(len(p.Inputs), func(_, k int) { p.Inputs[k].SHA256, failures[k] = format.Digest(ctx, p.Inputs[k].Path) })
	if err = cmp.Or(failures...); err == nil && l.out != "" {
		p.ProblemFile, err = problemfile.Text(l.keys, l.out, "seed")
	}
	return p, err
}
