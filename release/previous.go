package release

import (
	"context"
	"crypto/sha256"
	"encoding/csv"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/ledger"
)

// Previous is an earlier result of the same problem, to which an analysis shows its [Changes].
type Previous struct {
	// Name is what messages call it.
	Name, Method, Unit string
	Level              float64
	// Unknowns describe X, with the times of the steps if they had any.
	Unknowns retrodict.Unknowns
	X        []float64
	// Totals has one entry for each species of Unknowns. Bounds that it lacked are NaN.
	Totals []Interval
	// Readings and Detections count those that it used.
	Readings, Detections int
	// Used are those readings, or nil if they were not kept. Rows holds the place of each, as [Case.Row] gives it.
	Used *dataset.Measurements
	Rows []int

	digest string
}

// AsPrevious returns the analysis as the previous result of a later one.
func (a *Analysis) AsPrevious() *Previous {
	c := a.Case
	p := &Previous{
		Name: "the previous result", Method: a.Result.Method, Unit: c.Unit, Level: a.Level, Unknowns: c.Unknowns(), X: a.Result.X,
		Readings: len(c.Y), Detections: a.Fit.Detections, Used: &dataset.Measurements{Value: c.Y, Details: c.Details},
	}
	for _, total := range a.Totals {
		p.Totals = append(p.Totals, total.Interval)
	}
	for i := range c.Y {
		p.Rows = append(p.Rows, c.Row(i))
	}
	return p
}

// storedResult is the part of result.json that says what was estimated. Null is a bound that is open or absent.
type storedResult struct {
	Format       int
	Method, Unit string
	Level        float64
	Totals       []struct {
		Name         string
		Estimate     float64
		Lower, Upper *float64
	}
	Fit  struct{ Readings, Detections int }
	Axes []struct {
		Name   string
		Size   int
		Labels []string
		Values []float64
	}
	Interleaved bool
	Times       []time.Time
	Estimate    []float64
}

// ReadPrevious reads a result.json, or the one in a folder. The fit.csv beside it, if there is one, gives its readings.
func ReadPrevious(ctx context.Context, path string) (*Previous, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, "result.json")
	}
	var stored storedResult
	hash := sha256.New()
	err := readText(ctx, path, hash, func(text io.Reader) error {
		if err := json.NewDecoder(text).Decode(&stored); err != nil || stored.Totals == nil || stored.Estimate == nil {
			return fmt.Errorf("%s is not the result.json of a release, or is cut short", path)
		}
		_, err := io.Copy(io.Discard, text)
		return err
	})
	if err != nil {
		return nil, err
	}
	p, err := stored.previous(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	p.digest = hex.EncodeToString(hash.Sum(nil))
	// A result under another name may lie beside the fit.csv of some other run.
	if fit := filepath.Join(filepath.Dir(path), "fit.csv"); filepath.Base(path) == "result.json" && exists(fit) {
		err = readText(ctx, fit, io.Discard, p.readFit)
	}
	return p, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// readText hands the text of an input file to read, and its bytes to raw.
func readText(ctx context.Context, path string, raw io.Writer, read func(io.Reader) error) error {
	if err := ledger.Input(ctx, path); err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("%s: %w; check the path", path, errors.Unwrap(err))
	}
	defer file.Close()
	return read(transform.NewReader(io.TeeReader(file, raw), unicode.BOMOverride(transform.Nop)))
}

func (s *storedResult) previous(name string) (*Previous, error) {
	if s.Format != 1 {
		return nil, fmt.Errorf("it has the format %d, and this version reads format 1", s.Format)
	}
	p := &Previous{Name: name, Method: s.Method, Unit: s.Unit, Level: s.Level, X: s.Estimate, Readings: s.Fit.Readings, Detections: s.Fit.Detections}
	c := &Case{Problem: retrodict.Problem{M: shapeOnly{len(s.Estimate)}, Y: []float64{0}, Interleaved: s.Interleaved}, Times: s.Times}
	for _, total := range s.Totals {
		bounds := Interval{total.Estimate, math.NaN(), math.NaN()}
		if total.Lower != nil {
			bounds.Lower, bounds.Upper = *total.Lower, math.Inf(1)
		}
		if total.Upper != nil {
			bounds.Upper = *total.Upper
		}
		if p.Totals = append(p.Totals, bounds); len(s.Totals) > 1 || total.Name != "total" {
			c.Species = append(c.Species, total.Name)
		}
	}
	for _, axis := range s.Axes {
		c.Axes = append(c.Axes, dataset.Dimension{Name: axis.Name, Size: axis.Size, Labels: axis.Labels, Values: axis.Values})
	}
	if err := c.checkLabels(); err != nil {
		return nil, fmt.Errorf("its parts do not fit together: %w", err)
	}
	p.Unknowns = c.Unknowns()
	return p, nil
}

// readFit takes the readings from a fit.csv. One that is not this result's, or was edited past use, is passed over.
func (p *Previous) readFit(text io.Reader) error {
	records, err := csv.NewReader(text).ReadAll()
	if err != nil || len(records) != p.Readings+1 {
		return nil
	}
	row, value := slices.Index(records[0], "row"), slices.Index(records[0], "measured")
	station, start := slices.Index(records[0], "station"), slices.Index(records[0], "start")
	if row < 0 || value < 0 {
		return nil
	}
	used, rows := &dataset.Measurements{}, []int(nil)
	for _, record := range records[1:] {
		place, rowErr := strconv.Atoi(record[row])
		v, valueErr := strconv.ParseFloat(record[value], 64)
		if rowErr != nil || valueErr != nil {
			return nil
		}
		rows, used.Value = append(rows, place), append(used.Value, v)
		if station >= 0 {
			used.Station = append(used.Station, record[station])
		}
		if start >= 0 {
			t, err := time.Parse(time.RFC3339Nano, record[start])
			used.Start, used.Undated = append(used.Start, t), used.Undated || err != nil && record[start] != ""
		}
	}
	p.Used, p.Rows = used, rows
	return nil
}
