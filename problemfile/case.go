package problemfile

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
	"github.com/retrodict/retrodict/release"
)

// Load reads the case, and starts its files' digests if asked. It refuses a badly spelt key before it opens any file.
func (p *Problem) Load(ctx context.Context, digest bool) (*release.Case, error) {
	ratios, err := parseRatios(p.ratios)
	if err != nil {
		return nil, err
	}
	axes, err := dataset.ParseAxes(p.axes)
	if err != nil {
		return nil, keyErrorf("--axes: %v", err)
	}
	var start time.Time
	if p.start != "" {
		if start, err = cell.ParseTime(p.start); err != nil {
			return nil, keyErrorf("--start: %v", err)
		}
	}
	var step time.Duration
	if p.step != "" {
		if step, err = ParseStep(p.step); err != nil {
			return nil, err
		}
	}
	source, err := parseSource(p.source)
	if err != nil {
		return nil, err
	}
	thresholds, err := parseThresholds(p.thresholds)
	if err != nil {
		return nil, err
	}
	files := p.files
	files.Axes, files.Digest, files.Species = axes, digest, nil
	for _, name := range p.files.Species {
		files.Species = append(files.Species, strings.TrimSpace(name))
	}
	c, err := release.Load(ctx, files)
	if err != nil {
		return nil, err
	}
	if p.files.Interleaved && len(c.Species) == 0 {
		return nil, keyErrorf("--interleaved orders the species in the columns; name them with --species")
	}
	c.Ratios, c.AllowNegative, c.Background, c.Unit = ratios, p.allowNegative, p.background, p.unit
	c.Title, c.Site, c.Author, c.Source, c.Thresholds = p.title, p.site, p.author, source, thresholds
	if err := c.Validate(); err != nil {
		return nil, p.Blame(err)
	}
	return c, p.labelSteps(c, start, step)
}

// labelSteps gives the case the times of --start and --step, which must agree with any that its matrix has.
func (p *Problem) labelSteps(c *release.Case, start time.Time, step time.Duration) error {
	switch {
	case p.start+p.step != "" && !c.Unknowns().Has(dataset.Time):
		return keyErrorf("--start and --step give the times of steps, but the unknowns have no axis of time; add it to --axes, or leave them out")
	case c.Times != nil:
		if len(c.Times) == 1 && c.Step == 0 {
			c.SetTimes(c.Times[0], step)
		}
		if p.start != "" && !start.Equal(c.Times[0]) || p.step != "" && step != c.Step {
			return keyErrorf("%s has its own times, from %s in steps of %v; leave out --start and --step", p.files.Matrix, cell.Stamp(c.Times[0]), c.Step)
		}
	case (p.start == "") != (p.step == ""):
		return keyErrorf("--start and --step go together, as in --start 2020-04-01T03:00 --step 1h")
	case p.start != "":
		c.SetTimes(start, step)
	}
	return nil
}

// Blame names the files in an error about the problem that they make up.
func (p *Problem) Blame(err error) error {
	if p.files.Measurements == "" {
		return fmt.Errorf("%s: %w", p.files.Matrix, err)
	}
	return fmt.Errorf("%s with %s: %w", p.files.Matrix, p.files.Measurements, err)
}
