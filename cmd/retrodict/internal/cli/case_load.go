package cli

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
	"github.com/retrodict/retrodict/release"
)

// load reads the case, and starts its files' digests if asked. It refuses a badly spelt flag before it opens any file.
func (s *caseSettings) load(ctx context.Context, digest bool) (*release.Case, error) {
	ratios, err := parseRatios(s.ratios)
	if err != nil {
		return nil, err
	}
	axes, err := dataset.ParseAxes(s.axes)
	if err != nil {
		return nil, usagef("--axes: %w", err)
	}
	var start time.Time
	if s.start != "" {
		if start, err = cell.ParseTime(s.start); err != nil {
			return nil, usagef("--start: %w", err)
		}
	}
	var step time.Duration
	if s.step != "" {
		if step, err = parseStep(s.step); err != nil {
			return nil, err
		}
	}
	files := release.Files{
		Matrix: s.matrix, Measurements: s.measurements, FirstGuess: s.firstGuess, Truth: s.truth,
		Regions: s.regions, Ensemble: s.ensemble, Axes: axes, Interleaved: s.interleaved, Digest: digest,
	}
	for _, name := range s.species {
		files.Species = append(files.Species, strings.TrimSpace(name))
	}
	c, err := release.Load(ctx, files)
	if err != nil {
		return nil, err
	}
	if s.interleaved && len(c.Species) == 0 {
		return nil, usagef("--interleaved orders the species in the columns; name them with --species")
	}
	c.Ratios, c.AllowNegative, c.Background, c.Unit = ratios, s.allowNegative, s.background, s.unit
	if err := c.Validate(); err != nil {
		return nil, s.blame(err)
	}
	return c, s.labelSteps(c, start, step)
}

// labelSteps gives the case the times of --start and --step, which must agree with any that its matrix has.
func (s *caseSettings) labelSteps(c *release.Case, start time.Time, step time.Duration) error {
	switch {
	case s.start+s.step != "" && !c.Unknowns().Has(dataset.Time):
		return usagef("--start and --step give the times of steps, but the unknowns have no axis of time; add it to --axes, or leave them out")
	case c.Times != nil:
		if len(c.Times) == 1 && c.Step == 0 {
			c.SetTimes(c.Times[0], step)
		}
		if s.start != "" && !start.Equal(c.Times[0]) || s.step != "" && step != c.Step {
			return usagef("%s has its own times, from %s in steps of %v; leave out --start and --step", s.matrix, cell.Stamp(c.Times[0]), c.Step)
		}
	case (s.start == "") != (s.step == ""):
		return usagef("--start and --step go together, as in --start 2020-04-01T03:00 --step 1h")
	case s.start != "":
		c.SetTimes(start, step)
	}
	return nil
}

// parseStep reads a length of time such as 90m, 1h30m, 1d or "3 hours".
func parseStep(text string) (time.Duration, error) {
	step, err := time.ParseDuration(text)
	if err != nil {
		number := strings.TrimRightFunc(text, unicode.IsLetter)
		count, _ := strconv.ParseFloat(strings.TrimSpace(number), 64)
		if unit, ok := cell.TimeUnit(text[len(number):]); ok && math.Abs(count*float64(unit)) < math.MaxInt64 {
			step = time.Duration(count * float64(unit))
		}
	}
	if step <= 0 {
		return 0, usagef("--step %q is not a length of time above 0 with its unit, such as 30m, 1h or 1d", text)
	}
	return step, nil
}

// parseRatios reads each B/A=LOW:HIGH.
func parseRatios(items []string) (ratios []retrodict.Ratio, err error) {
	for _, item := range items {
		names, ends, _ := strings.Cut(item, "=")
		numerator, denominator, _ := strings.Cut(names, "/")
		from, to, _ := strings.Cut(ends, ":")
		ratio := retrodict.Ratio{Numerator: strings.TrimSpace(numerator), Denominator: strings.TrimSpace(denominator)}
		first, firstErr := strconv.ParseFloat(strings.TrimSpace(from), 64)
		second, secondErr := strconv.ParseFloat(strings.TrimSpace(to), 64)
		if firstErr != nil || secondErr != nil || ratio.Numerator == "" || ratio.Denominator == "" {
			return nil, usagef("--ratio %q is not B/A=LOW:HIGH with decimal points, such as I-131/Cs-137=2.5:10", item)
		}
		ratio.Low, ratio.High = min(first, second), max(first, second)
		ratios = append(ratios, ratio)
	}
	return ratios, nil
}

// blame names the files in an error about the problem that they make up.
func (s *caseSettings) blame(err error) error {
	if s.measurements == "" {
		return fmt.Errorf("%s: %w", s.matrix, err)
	}
	return fmt.Errorf("%s with %s: %w", s.matrix, s.measurements, err)
}
