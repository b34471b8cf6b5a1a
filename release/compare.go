package release

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/parallel"
	"github.com/retrodict/retrodict/linop"
)

// Comparison holds several methods' answers to one case.
type Comparison struct {
	Case    *Case
	Entries []Entry
	// Folds is the number of parts that were held out in turn, and ByStation says that they were whole stations.
	Folds     int
	ByStation bool
}

// Entry is one method's part in a [Comparison].
type Entry struct {
	Method retrodict.Method
	// Analysis is nil when the method refused the case or failed on it, and Err then says why.
	*Analysis
	Err error
	// Misfit is ‖measured − modelled‖ / ‖measured‖, so 1 is no better than no release at all.
	// Over several kinds of reading, it is the root mean square of that of each.
	Misfit float64
	// HeldOut is Misfit with each reading modelled by a run that did not see it, and that made all of its
	// choices anew. It is NaN when there is only one reading, or when such a run failed.
	HeldOut float64
	// Elapsed is the time that the run on all readings took.
	Elapsed time.Duration
}

const heldOutFolds = 5

// Compare runs each method on the case, and again without each fifth of the stations, to see how well it
// predicts them. Nil options mean the defaults, and their Method is not used. It fails only if every method does.
func Compare(ctx context.Context, c *Case, methods []retrodict.Method, options *Options) (*Comparison, error) {
	if err := c.checkComparable(); err != nil {
		return nil, err
	}
	if len(methods) == 0 {
		return nil, errors.New("there is no method to compare")
	}
	each := *cmp.Or(options, &Options{})
	work := newJobs(len(methods)*(1+heldOutFolds), &each.Settings)
	_, places := c.Details.Places(len(c.Y))
	fold, folds := c.Details.Folds(c.Y, heldOutFolds)
	comparison := &Comparison{Case: c, Folds: folds, ByStation: places > 1}
	// These run one at a time, so that their times can be compared.
	for _, each.Method = range methods {
		start := time.Now()
		analysis, err := Analyse(ctx, c, &each)
		entry := Entry{Method: each.Method, Analysis: analysis, Misfit: math.NaN(), HeldOut: math.NaN(), Elapsed: time.Since(start)}
		if analysis == nil {
			entry.Err = err
		} else {
			entry.Misfit = c.misfit(analysis.Result.Fitted)
		}
		comparison.Entries = append(comparison.Entries, entry)
		work.finishOne()
	}
	if !slices.ContainsFunc(comparison.Entries, func(e Entry) bool { return e.Err == nil }) {
		return nil, cmp.Or(ctx.Err(), comparison.Entries[0].Err)
	}
	if err := comparison.holdOut(ctx, fold, work, each.Settings); err != nil {
		return nil, err
	}
	return comparison, nil
}

func (c *Case) checkComparable() error {
	if c == nil || c.M == nil {
		return errors.New("a comparison needs the case's matrix, not an operator")
	}
	return c.checkLabels()
}

func (c *Case) misfit(modelled []float64) float64 {
	kinds, of := c.Details.Kinds(len(c.Y))
	missed, size := make([]float64, len(kinds)), make([]float64, len(kinds))
	for i, v := range modelled {
		missed[of[i]], size[of[i]] = math.Hypot(missed[of[i]], c.comparable(i, v)-v), math.Hypot(size[of[i]], c.Y[i])
	}
	var squares, count float64
	for k := range kinds {
		if size[k] > 0 {
			squares, count = squares+math.Pow(missed[k]/size[k], 2), count+1
		}
	}
	return math.Sqrt(squares / count)
}

func (m *Comparison) holdOut(ctx context.Context, fold []int, work *jobs, settings retrodict.Settings) error {
	c := m.Case
	predicted := make([][]float64, len(m.Entries))
	for k := range predicted {
		predicted[k] = slices.Repeat([]float64{math.NaN()}, len(c.Y))
	}
	for f := 0; f < m.Folds && m.Folds > 1; f++ {
		rest, err := c.without(func(reading int) bool { return fold[reading] == f })
		if err != nil {
			return err
		}
		work.run(ctx, len(m.Entries), func(k int) {
			if m.Entries[k].Err != nil {
				return
			}
			result, _ := retrodict.Solve(ctx, rest, m.Entries[k].Method, &settings)
			if result == nil {
				return
			}
			for i, v := range c.predict(result.X) {
				if fold[i] == f {
					predicted[k][i] = v
				}
			}
		})
	}
	for k := range m.Entries {
		c.addBackground(predicted[k])
		m.Entries[k].HeldOut = c.misfit(predicted[k])
	}
	return ctx.Err()
}

func (c *Case) predict(x []float64) []float64 {
	modelled := make([]float64, len(c.Y))
	linop.AsMatrix(c.M).Apply(modelled, x)
	return modelled
}

// addBackground gives each station the constant that fits it best, if the case has a background.
// No run can know that of a station it did not see.
func (c *Case) addBackground(modelled []float64) {
	if !c.Background {
		return
	}
	place, count := c.Details.Places(len(c.Y))
	sum, readings := make([]float64, count), make([]float64, count)
	for i, k := range place {
		sum[k] += c.Y[i] - modelled[i]
		readings[k]++
	}
	for i, k := range place {
		modelled[i] += sum[k] / readings[k]
	}
}

// without returns the problem with some readings left out.
func (c *Case) without(leftOut func(reading int) bool) (*retrodict.Problem, error) {
	var rows []int
	for i := range c.Y {
		if !leftOut(i) {
			rows = append(rows, i)
		}
	}
	kept := (&dataset.Measurements{Value: c.Y, Details: c.Details}).Select(rows)
	rest := c.Problem
	rest.Y, rest.Details, rest.Ensemble = kept.Value, kept.Details, slices.Clone(c.Ensemble)
	var err error
	rest.M, err = selectRows(c.M, rows)
	for k := 0; k < len(c.Ensemble) && err == nil; k++ {
		rest.Ensemble[k], err = selectRows(c.Ensemble[k], rows)
	}
	return &rest, err
}

// jobs counts many solves toward one progress bar.
type jobs struct {
	lock        sync.Mutex
	done, total int
	whole       retrodict.Settings
}

// newJobs takes over the progress of settings, which then suit each solve.
func newJobs(total int, settings *retrodict.Settings) *jobs {
	j := &jobs{total: total, whole: *settings}
	settings.Progress = nil
	return j
}

func (j *jobs) finishOne() {
	j.lock.Lock()
	defer j.lock.Unlock()
	j.done++
	j.whole.Report(float64(j.done) / float64(j.total))
}

// run does count jobs side by side, and starts no more once ctx has ended.
func (j *jobs) run(ctx context.Context, count int, job func(k int)) {
	parallel.For(count, func(_, k int) {
		if ctx.Err() == nil {
			job(k)
			j.finishOne()
		}
	})
}

// totals sums each species of x.
func (c *Case) totals(x []float64) []float64 {
	return c.Unknowns().Sum(x, dataset.Species)
}
