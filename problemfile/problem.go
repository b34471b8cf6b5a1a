// Package problemfile reads and writes problem files: TOML files that name the inputs and the settings of a run.
//
// A file's keys are a set of flags, so that it cannot drift apart from the command line. [Problem] has the keys of
// a release, and [Read] and [Text] serve any other set as well.
package problemfile

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/retrodict/retrodict/method"
	"github.com/retrodict/retrodict/release"
)

// DefaultSeed starts the random numbers unless the key seed is set.
const DefaultSeed = 1

// Problem holds the settings of a release: its files, what is known about it, and how to solve it.
type Problem struct {
	// Keys has a flag for each key. Setting one changes the problem.
	Keys *pflag.FlagSet

	files                     release.Files
	axes, ratios              []string
	start, step, unit         string
	allowNegative, background bool

	title, site, author string
	source, thresholds  []string

	// methodName serves a single run, and methodNames a comparison.
	methodName       string
	methodNames      []string
	options          method.Options
	alphaRule        string
	hyper            []string
	level, tolerance float64
	maxIterations    int
	seed             uint64
}

// Open reads a problem file.
func Open(path string) (*Problem, error) {
	p := New()
	if err := p.Read(path); err != nil {
		return nil, err
	}
	return p, nil
}

// Read sets those of the keys that a problem file holds and that are not yet set.
func (p *Problem) Read(path string) error {
	if err := Read(path, p.Keys); err != nil {
		return err
	}
	if p.files.Matrix == "" {
		return fmt.Errorf(`%s names no matrix; add a line such as matrix = "matrix.csv"`, path)
	}
	return nil
}

// New returns a problem with no key set.
func New() *Problem {
	return newProblem(func(p *Problem) { p.Keys.StringVar(&p.methodName, "method", method.Names()[0], "`NAME` of the method") })
}

// NewComparison is [New] for a problem whose key method is a list.
func NewComparison() *Problem {
	return newProblem(func(p *Problem) { p.Keys.StringSliceVar(&p.methodNames, "method", nil, "the methods, as `NAME,...`") })
}

func newProblem(addMethod func(*Problem)) *Problem {
	p := &Problem{Keys: NewKeys()}
	keys := p.Keys
	keys.StringVar(&p.files.Matrix, "matrix", "", "`ARRAY` with one row a reading")
	keys.StringVar(&p.files.Measurements, "measurements", "", "`TABLE` or vector of the readings")
	addMethod(p)

	keys.StringSliceVar(&p.axes, "axes", nil, "axes of the unknowns, slowest first, as `height=6,time`: species, site, height, time, and lat,lon or y,x")
	keys.StringSliceVar(&p.files.Species, "species", nil, "the columns are equal blocks, one for each of `A,B,C`")
	keys.BoolVar(&p.files.Interleaved, "interleaved", false, "species vary fastest in the columns, not steps")
	keys.StringSliceVar(&p.ratios, "ratio", nil, "range of one species over another, as `B/A=3:10`; repeatable")
	keys.StringVar(&p.start, "start", "", "`TIME` at which the first step begins, such as 2020-04-01T03:00; UTC unless it has a zone")
	keys.StringVar(&p.step, "step", "", "`LENGTH` of a step, such as 30m, 1h or 1d")
	keys.StringVar(&p.unit, "unit", "", "`UNIT` of x, such as TBq; a label only")
	keys.BoolVar(&p.allowNegative, "allow-negative", false, "lift x ≥ 0")
	keys.StringVar(&p.files.FirstGuess, "first-guess", "", "`ARRAY` with the release expected before any reading; for a map, the prior map")
	keys.BoolVar(&p.background, "background", false, "learn a constant background for each station")
	keys.StringSliceVar(&p.files.Ensemble, "ensemble", nil, "further matrices for the same readings: `ARRAY...`")
	keys.StringVar(&p.files.Truth, "truth", "", "`ARRAY` with the real release, to score the estimate against")
	keys.StringVar(&p.files.Regions, "regions", "", "`ARRAY` of whole numbers in the shape of the unknowns or their map; each above 0 gets its own sum")

	keys.StringSliceVar(&p.thresholds, "threshold", nil, "forecast the chance of a reading above `V`; with several units, UNIT=V, repeatable")
	keys.StringVar(&p.files.Previous, "previous", "", "`result.json` of an earlier run, to show what has changed since")
	keys.StringVar(&p.title, "title", "", "`TEXT` that heads the report")
	keys.StringVar(&p.site, "site", "", "`NAME` of the place of the release, for the report")
	keys.StringVar(&p.author, "author", "", "`NAME` of the report's author")
	keys.StringSliceVar(&p.source, "source", nil, "position `LON,LAT` of the release, for the report's maps")

	keys.Float64Var(&p.level, "level", release.DefaultLevel, "probability `P` of the intervals")
	keys.Float64Var(&p.options.Alpha, "alpha", 0, "weight `W` in ‖y − Mx‖² + W·Σ|x|ᴾ, in your units (default: chosen by --alpha-rule)")
	keys.StringVar(&p.alphaRule, "alpha-rule", "cv", "`RULE` that chooses the weight: cv, gcv or l-curve")
	keys.Float64Var(&p.options.P, "p", method.DefaultP, "exponent `P` of lp")
	keys.BoolVar(&p.options.FreePrecisions, "free-precisions", false, "give each unknown of ls-apci its own precision")
	keys.StringSliceVar(&p.hyper, "hyper", nil, "prior constants as `NAME=VALUE,...`: alpha0, beta0, zeta0, eta0, theta0, rho0, upsilon, tie")
	keys.BoolVar(&p.options.AsPublished, "as-published", false, "run the papers' loop literally: in your units, and without acceleration")
	keys.IntVar(&p.maxIterations, "max-iter", 0, "stop after `N` iterations (default: the method's own limit)")
	keys.Float64Var(&p.tolerance, "tol", 0, "relative change `T` that counts as converged; 0 runs exactly --max-iter iterations (default: the method's own)")
	keys.Uint64Var(&p.seed, "seed", DefaultSeed, "start `N` of the random numbers")
	MarkPaths(keys, "matrix", "measurements", "first-guess", "ensemble", "truth", "regions", "previous")
	return p
}

// KeyError is a fault in the settings themselves, whatever the files hold.
type KeyError struct {
	// format marks each key with two dashes.
	format string
	args   []any
}

func keyErrorf(format string, args ...any) error { return &KeyError{format, args} }

func (e *KeyError) Error() string { return e.Spell("") }

// Spell words the error with a prefix before the name of each key, as a command line has.
func (e *KeyError) Spell(prefix string) string {
	return fmt.Sprintf(strings.ReplaceAll(e.format, "--", prefix), e.args...)
}
