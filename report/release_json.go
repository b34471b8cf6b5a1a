package report

import (
	"bytes"
	"io"
	"strconv"
	"time"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/jsonnum"
	"github.com/retrodict/retrodict/release"
)

// ResultFormat is the version of the JSON that [Release.WriteJSON] writes. Keys may be added within a version, but none changes.
const ResultFormat = 1

type resultJSON struct {
	Format          int                       `json:"format"`
	Method          string                    `json:"method"`
	Converged       bool                      `json:"converged"`
	Iterations      int                       `json:"iterations"`
	Unit            string                    `json:"unit"`
	ReadingUnit     string                    `json:"reading_unit"`
	Level           float64                   `json:"level"`
	Title           string                    `json:"title,omitempty"`
	Site            string                    `json:"site,omitempty"`
	Author          string                    `json:"author,omitempty"`
	NothingDetected bool                      `json:"nothing_detected"`
	Totals          []totalJSON               `json:"totals"`
	Sum             intervalJSON              `json:"sum"`
	Sums            map[string][]sumJSON      `json:"sums"`
	Ratios          []ratioJSON               `json:"ratios"`
	Fit             fitJSON                   `json:"fit"`
	Fits            []kindFitJSON             `json:"fits"`
	Score           *scoreJSON                `json:"score"`
	Changes         *changesJSON              `json:"changes"`
	Warnings        []retrodict.Warning       `json:"warnings"`
	Unexplained     []readingJSON             `json:"unexplained"`
	Faulty          []readingJSON             `json:"faulty"`
	Learned         map[string]jsonnum.Number `json:"learned"`
	Provenance      Provenance                `json:"provenance"`
	Axes            []axisJSON                `json:"axes"`
	Interleaved     bool                      `json:"interleaved"`
	Times           []string                  `json:"times"`
	Estimate        jsonnum.Numbers           `json:"estimate"`
	Lower           jsonnum.Numbers           `json:"lower"`
	Upper           jsonnum.Numbers           `json:"upper"`
	Visibility      jsonnum.Numbers           `json:"visibility"`
	NextStations    []nextStationJSON         `json:"next_stations"`
	RestsOn         *relianceJSON             `json:"rests_on"`
	// Forecast comes last, where WriteJSON streams it.
	Forecast forecastJSON `json:"forecast"`
}

type intervalJSON struct {
	Estimate jsonnum.Number `json:"estimate"`
	Lower    jsonnum.Number `json:"lower"`
	Upper    jsonnum.Number `json:"upper"`
}

func intervalAsJSON(i release.Interval) intervalJSON {
	return intervalJSON{jsonnum.Number(i.Estimate), jsonnum.Number(i.Lower), jsonnum.Number(i.Upper)}
}

type totalJSON struct {
	Name string `json:"name"`
	intervalJSON
	Truth        jsonnum.Number `json:"truth"`
	Period       *periodJSON    `json:"period"`
	Start        *periodJSON    `json:"start"`
	End          *periodJSON    `json:"end"`
	Ongoing      bool           `json:"ongoing"`
	Unseen       []periodJSON   `json:"unseen"`
	UnseenAmount jsonnum.Number `json:"unseen_amount"`
}

type periodJSON struct {
	FirstStep int    `json:"first_step"`
	LastStep  int    `json:"last_step"`
	Start     string `json:"start,omitempty"`
	End       string `json:"end,omitempty"`
}

type sumJSON struct {
	Label   string `json:"label"`
	Species string `json:"species"`
	intervalJSON
	UnseenShare jsonnum.Number `json:"unseen_share"`
	FirstGuess  jsonnum.Number `json:"first_guess"`
	Truth       jsonnum.Number `json:"truth"`
}

type axisJSON struct {
	Name   string            `json:"name"`
	Size   int               `json:"size"`
	Labels []string          `json:"labels,omitempty"`
	Values jsonnum.Numbers   `json:"values,omitempty"`
	Bounds []jsonnum.Numbers `json:"bounds,omitempty"`
	Unit   string            `json:"unit,omitempty"`
}

type kindJSON struct {
	Kind    string `json:"kind,omitempty"`
	Species string `json:"species,omitempty"`
	Unit    string `json:"unit,omitempty"`
}

type kindFitJSON struct {
	kindJSON
	fitJSON
}

type ratioJSON struct {
	Name string `json:"name"`
	intervalJSON
	Truth     jsonnum.Number   `json:"truth"`
	Range     jsonnum.Numbers  `json:"range"`
	DecidedBy *release.Decider `json:"decided_by"`
}

type fitJSON struct {
	Readings       int            `json:"readings"`
	Detections     int            `json:"detections"`
	MSE            jsonnum.Number `json:"mse"`
	NMSE           jsonnum.Number `json:"nmse"`
	Correlation    jsonnum.Number `json:"correlation"`
	FractionalBias jsonnum.Number `json:"fractional_bias"`
	FAC2           jsonnum.Number `json:"fac2"`
	FAC5           jsonnum.Number `json:"fac5"`
}

func fitAsJSON(readings int, fit release.Fit) fitJSON {
	return fitJSON{
		readings, fit.Detections, jsonnum.Number(fit.MSE), jsonnum.Number(fit.NMSE), jsonnum.Number(fit.Correlation),
		jsonnum.Number(fit.FractionalBias), jsonnum.Number(fit.FAC2), jsonnum.Number(fit.FAC5),
	}
}

type relianceJSON struct {
	Station string         `json:"station"`
	Share   jsonnum.Number `json:"share"`
}

type scoreJSON struct {
	MeanAbsolute jsonnum.Number `json:"mean_absolute_error"`
	Relative     jsonnum.Number `json:"relative_error"`
	Normalised   jsonnum.Number `json:"normalised_error"`
}

type readingJSON struct {
	Row     int            `json:"row"`
	Station string         `json:"station,omitempty"`
	Start   string         `json:"start,omitempty"`
	Value   jsonnum.Number `json:"value"`
}

// WriteJSON writes the result as one JSON object, as result.json holds it.
func (r Release) WriteJSON(w io.Writer) error {
	head := r.asJSON()
	head.Forecast = forecastJSON{}
	var text bytes.Buffer
	if err := WriteJSON(&text, head); err != nil {
		return err
	}
	const closing = "\n}\n"
	if _, err := w.Write(bytes.TrimSuffix(text.Bytes(), []byte("[]"+closing))); err != nil {
		return err
	}
	if err := (forecastJSON{r}).write(w); err != nil {
		return err
	}
	_, err := io.WriteString(w, closing)
	return err
}

// JSON returns the value that [Release.WriteJSON] encodes.
func (r Release) JSON() any { return r.asJSON() }

func (r Release) asJSON() resultJSON {
	c, result := r.Case, r.Result
	out := resultJSON{
		Format: ResultFormat, Method: result.Method, Converged: result.Converged, Iterations: result.Iterations,
		Unit: c.Unit, ReadingUnit: c.ReadingUnit, Level: r.Level, Sum: intervalAsJSON(r.Sum), Ratios: []ratioJSON{},
		Title: c.Title, Site: c.Site, Author: c.Author, NothingDetected: r.NothingDetected, Sums: r.sumsAsJSON(), Fit: fitAsJSON(len(c.Y), r.Fit),
		Warnings:    r.AllWarnings(),
		Unexplained: r.readingsAsJSON(result.Unexplained), Faulty: r.readingsAsJSON(result.Faulty),
		Changes: r.changesAsJSON(), Learned: map[string]jsonnum.Number{}, Provenance: r.Provenance, Interleaved: c.Interleaved,
		Estimate: result.X, Lower: r.Lower, Upper: r.Upper, Visibility: result.Visibility,
		NextStations: r.nextStationsAsJSON(), Forecast: forecastJSON{r},
	}
	out.Provenance.Inputs = append([]dataset.Input{}, r.Provenance.Inputs...)
	for _, total := range r.Totals {
		entry := totalJSON{
			Name: total.Name, intervalJSON: intervalAsJSON(total.Interval), Truth: jsonnum.Number(total.Truth),
			Period: r.periodAsJSON(total.Period), Start: r.periodAsJSON(total.Start), End: r.periodAsJSON(total.End), Ongoing: total.Ongoing,
			Unseen: []periodJSON{}, UnseenAmount: jsonnum.Number(total.UnseenAmount),
		}
		for _, run := range total.UnseenPeriods() {
			entry.Unseen = append(entry.Unseen, *r.periodAsJSON(&run))
		}
		out.Totals = append(out.Totals, entry)
	}
	for _, ratio := range r.Ratios {
		entry := ratioJSON{Name: ratio.Name, intervalJSON: intervalAsJSON(ratio.Interval), Truth: jsonnum.Number(ratio.Truth), Range: jsonnum.Numbers{ratio.Low, ratio.High}}
		if ratio.DecidedBy != release.Undecided {
			entry.DecidedBy = &ratio.DecidedBy
		}
		out.Ratios = append(out.Ratios, entry)
	}
	for _, fit := range r.Fits {
		out.Fits = append(out.Fits, kindFitJSON{kindJSON{fit.Kind.Medium, fit.Kind.Species, fit.Kind.Unit}, fitAsJSON(len(fit.Readings), fit.Fit)})
	}
	for _, axis := range c.Unknowns().Axes {
		entry := axisJSON{Name: axis.Name, Size: axis.Size, Labels: axis.Labels, Values: axis.Values, Unit: axis.Unit}
		for _, ends := range axis.Bounds {
			entry.Bounds = append(entry.Bounds, ends[:])
		}
		out.Axes = append(out.Axes, entry)
	}
	if reliance := r.reliance(); reliance != nil {
		out.RestsOn = &relianceJSON{reliance.Station, jsonnum.Number(reliance.Share)}
	}
	if s := r.Score; s != nil {
		out.Score = &scoreJSON{jsonnum.Number(s.MeanAbsolute), jsonnum.Number(s.Relative), jsonnum.Number(s.Normalised)}
	}
	for name, value := range result.Learned {
		out.Learned[name] = jsonnum.Number(value)
	}
	for _, start := range c.Times {
		out.Times = append(out.Times, stamp(start))
	}
	return out
}

func (r Release) sumsAsJSON() map[string][]sumJSON {
	out := map[string][]sumJSON{}
	for part, sums := range map[string][]release.PartialSum{"day": r.Sums.Day, "height": r.Sums.Height, "site": r.Sums.Site, "region": r.Sums.Region} {
		for _, sum := range sums {
			out[part] = append(out[part], sumJSON{sum.Label, sum.Species, intervalAsJSON(sum.Interval), jsonnum.Number(sum.UnseenShare), jsonnum.Number(sum.FirstGuess), jsonnum.Number(sum.Truth)})
		}
	}
	return out
}

func (r Release) periodAsJSON(p *release.Period) *periodJSON {
	if p == nil {
		return nil
	}
	out := &periodJSON{FirstStep: p.First + 1, LastStep: p.Last + 1}
	if r.Case.Times != nil {
		start, end := r.Case.Bounds(*p)
		out.Start, out.End = stamp(start), stamp(end)
	}
	return out
}

func (r Release) readingsAsJSON(readings []int) []readingJSON {
	d := r.Case.Details
	out := make([]readingJSON, len(readings))
	for k, i := range readings {
		out[k] = readingJSON{r.Case.Row(i), entry(d.Station, i), readingTime(entry(d.Start, i), d.Undated, time.RFC3339Nano), jsonnum.Number(r.Case.Y[i])}
	}
	return out
}

// entry returns one entry of a column that may be absent.
func entry[T any](column []T, i int) (value T) {
	if len(column) == 0 {
		return value
	}
	return column[i]
}

// stamp writes a time for programs to read.
func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }

// readingTime writes when a reading began or ended: as a date, as the bare number that its file gave, or not at all.
func readingTime(t time.Time, undated bool, layout string) string {
	switch {
	case t.IsZero():
		return ""
	case undated:
		return strconv.FormatFloat(dataset.UndatedNumber(t), 'g', 7, 64)
	}
	return t.UTC().Format(layout)
}
