package report

import (
	"io"
	"math"
	"strconv"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/jsonnum"
	"github.com/retrodict/retrodict/release"
)

type comparisonJSON struct {
	Format     int                 `json:"format"`
	Unit       string              `json:"unit"`
	Folds      int                 `json:"folds"`
	ByStation  bool                `json:"by_station"`
	Methods    []entryJSON         `json:"methods"`
	Sweep      any                 `json:"sweep"`
	LeaveOut   any                 `json:"leave_out"`
	Warnings   []retrodict.Warning `json:"warnings"`
	Provenance Provenance          `json:"provenance"`
}

type entryJSON struct {
	Method string `json:"method"`
	// Failure is null unless the method gave no estimate.
	Failure    *string          `json:"failure"`
	Converged  bool             `json:"converged"`
	Iterations int              `json:"iterations"`
	Totals     []namedTotalJSON `json:"totals"`
	Misfit     jsonnum.Number   `json:"misfit"`
	HeldOut    jsonnum.Number   `json:"held_out"`
	Error      jsonnum.Number   `json:"normalised_error"`
	Alpha      jsonnum.Number   `json:"alpha"`
	Seconds    float64          `json:"seconds"`
	Estimate   jsonnum.Numbers  `json:"estimate"`
}

type namedTotalJSON struct {
	Name string `json:"name"`
	intervalJSON
	Truth jsonnum.Number `json:"truth"`
}

func entryAsJSON(e release.Entry) entryJSON {
	unknown := jsonnum.Number(math.NaN())
	out := entryJSON{Method: e.Method.Name(), Misfit: jsonnum.Number(e.Misfit), HeldOut: jsonnum.Number(e.HeldOut), Error: unknown, Alpha: unknown, Seconds: e.Elapsed.Seconds()}
	if e.Err != nil {
		out.Failure = new(e.Err.Error())
		return out
	}
	out.Converged, out.Iterations, out.Estimate = e.Result.Converged, e.Result.Iterations, e.Result.X
	for _, total := range e.Totals {
		out.Totals = append(out.Totals, namedTotalJSON{total.Name, intervalAsJSON(total.Interval), jsonnum.Number(total.Truth)})
	}
	if e.Score != nil {
		out.Error = jsonnum.Number(e.Score.Normalised)
	}
	if alpha, ok := e.Result.Learned["alpha"]; ok {
		out.Alpha = jsonnum.Number(alpha)
	}
	return out
}

// WriteJSON writes the comparison as one JSON object.
func (c Comparison) WriteJSON(w io.Writer) error {
	out := comparisonJSON{Format: ResultFormat, Unit: c.Case.Unit, Folds: c.Folds, ByStation: c.ByStation, Warnings: c.Warnings(), Provenance: c.Provenance}
	for _, entry := range c.Entries {
		out.Methods = append(out.Methods, entryAsJSON(entry))
	}
	if c.Sweep != nil {
		out.Sweep = sweepView{c.Sweep}.JSON()
	}
	if c.Influence != nil {
		out.LeaveOut = influence{c.Influence}.json()
	}
	return WriteJSON(w, out)
}

// WriteCSV writes the table with one row for each method that answered and each species.
func (c Comparison) WriteCSV(w io.Writer) error {
	var methods, species []string
	var rows []entryJSON
	var totals []namedTotalJSON
	for _, entry := range c.answered() {
		row := entryAsJSON(entry)
		for _, total := range row.Totals {
			methods, species, rows, totals = append(methods, row.Method), append(species, total.Name), append(rows, row), append(totals, total)
		}
	}
	number := func(name string, value func(row int) jsonnum.Number) csvColumn {
		return column(name, true, func(row int) string { return csvNumber(float64(value(row))) })
	}
	return writeCSV(w, len(rows), []csvColumn{
		textColumn("method", methods),
		textColumn("species", species),
		number("total", func(k int) jsonnum.Number { return totals[k].Estimate }),
		number("lower", func(k int) jsonnum.Number { return totals[k].Lower }),
		number("upper", func(k int) jsonnum.Number { return totals[k].Upper }),
		number("truth", func(k int) jsonnum.Number { return totals[k].Truth }),
		number("misfit", func(k int) jsonnum.Number { return rows[k].Misfit }),
		number("held_out", func(k int) jsonnum.Number { return rows[k].HeldOut }),
		number("normalised_error", func(k int) jsonnum.Number { return rows[k].Error }),
		number("alpha", func(k int) jsonnum.Number { return rows[k].Alpha }),
		number("seconds", func(k int) jsonnum.Number { return jsonnum.Number(rows[k].Seconds) }),
		column("converged", true, func(k int) string { return strconv.FormatBool(rows[k].Converged) }),
	})
}
