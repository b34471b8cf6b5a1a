package report

import (
	"io"
	"slices"
	"strconv"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/page"
	"github.com/retrodict/retrodict/release"
	"github.com/retrodict/retrodict/release/plume"
)

// Emergency presents a simulated accident that was solved again each hour.
type Emergency struct {
	Accident *plume.Accident
	// Hours are the results in order of time. Each is of a [release.DuringAccident], with its forecast.
	Hours []Release
}

const emergencyStory = "A simulated accident, solved again each hour with the readings so far.\nThe transport model was run with other weather than that which happened."

// hindsight compares one hour's result with what was really so.
type hindsight struct {
	// released is the truth of each species in the steps that the readings saw.
	released []float64
	// held and near are the shares of the forecasts in the plume whose interval held the reading, and that were within a factor of 2 of it.
	held, near float64
}

func (e Emergency) hindsight(r Release) (h hindsight) {
	for species, total := range r.Totals {
		truth := r.Case.Unknowns().Profile(r.Case.Truth, species)
		for _, step := range total.Unseen {
			truth[step] = 0
		}
		h.released = append(h.released, floats.Sum(truth))
	}
	count := 0.0
	for i, row := range r.Case.Unread.Rows {
		// The plume is where something was either forecast or read, well above the limit of detection.
		const plain = 30
		if read, forecast := e.Accident.Y[row-1], r.forecastAt(i); max(read, forecast.Estimate) > plain {
			count++
			if forecast.Holds(read) {
				h.held++
			}
			if read <= 2*forecast.Estimate && forecast.Estimate <= 2*read {
				h.near++
			}
		}
	}
	h.held, h.near = h.held/count, h.near/count
	return h
}

func (e Emergency) table() page.Table {
	last := e.Hours[len(e.Hours)-1]
	species := len(last.Totals) - 1
	table := page.Table{
		Header: []string{"at", last.Totals[species].Name + ", " + last.Case.Unit, last.intervalName(), "truth", "release", "forecast: held", "within 2×"},
		Caption: "The truth is of the hours that the readings saw by then. The last two columns are for the next three hours, in the plume: " +
			"the share of the readings that lay in the forecast's interval, and within a factor of 2 of the forecast.",
	}
	for _, r := range e.Hours {
		h, total, state := e.hindsight(r), r.Totals[species], "stopped"
		switch {
		case r.NothingDetected:
			state = "none seen"
		case total.Ongoing:
			state = "may go on"
		}
		table.Rows = append(table.Rows, []string{
			r.latestReading().Format("15:04"), english.Figure(total.Estimate), bounds(total.Interval), english.Figure(h.released[species]), state, percent(h.held), percent(h.near),
		})
	}
	return table
}

// WriteText writes how the estimate and the forecast did each hour, and then the summary of the last.
func (e Emergency) WriteText(w io.Writer, style Style) error {
	legend := "Truth: in the hours seen by then. Forecast: of the next 3 hours' readings in the plume."
	if _, err := io.WriteString(w, emergencyStory+"\n\n"+tableText(e.table(), style)+style.faint(legend)+"\n\n"); err != nil {
		return err
	}
	return e.Hours[len(e.Hours)-1].WriteText(w, style)
}

// WriteHTML writes the report of the last hour, with the hours before it.
func (e Emergency) WriteHTML(w io.Writer) error {
	last := e.Hours[len(e.Hours)-1]
	var plots page.Row
	for species, total := range last.Totals {
		estimate, truth := page.Line{Name: "estimate", Colour: page.Nth(species)}, page.Line{Name: "truth, in the hours seen", Colour: page.Black, Dashed: true}
		band := page.Band{Name: last.intervalName(), Colour: page.Nth(species)}
		for _, r := range e.Hours {
			estimate.X, estimate.Y = append(estimate.X, seconds(r.latestReading())), append(estimate.Y, r.Totals[species].Estimate)
			band.Lower, band.Upper = append(band.Lower, r.Totals[species].Lower), append(band.Upper, r.Totals[species].Upper)
			truth.Y = append(truth.Y, e.hindsight(r).released[species])
		}
		band.X, truth.X = estimate.X, estimate.X
		plots = append(plots, page.Plot{
			Title: total.Name, X: page.Axis{Label: "time of the latest reading", Time: true}, Y: page.Axis{Label: "released so far", Unit: last.Case.Unit, Zero: true},
			Layers: []page.Layer{band, estimate, truth},
		})
	}
	whole := last.page()
	whole.Sections = slices.Insert(whole.Sections, 1, page.Section{Title: "Hour by hour", Blocks: []page.Block{page.Paragraph(emergencyStory), plots, e.table()}})
	return whole.Write(w)
}

// WriteMatrix writes the accident's matrix, with a row for every place and hour.
func (e Emergency) WriteMatrix(w io.Writer) error {
	a := e.Accident
	rows := a.Details
	rows.Limit, rows.Below = nil, nil
	return WriteMatrixCSV(w, &dataset.Array{
		Shape: []int{len(a.Y), len(a.Truth)}, Data: mat.DenseCopyOf(a.M).RawMatrix().Data,
		Axes: append([]dataset.Dimension{{Size: len(a.Y)}}, a.Unknowns().Axes...), Rows: &dataset.Measurements{Details: rows},
	})
}

// WriteReadings writes the table of the readings that were taken up to a time.
func (e Emergency) WriteReadings(w io.Writer, until time.Time) error {
	c := release.DuringAccident(e.Accident, until, 0)
	value := column("value", true, func(row int) string {
		if c.BelowLimit(row) {
			return "<" + csvNumber(c.Details.Limit[row])
		}
		return strconv.FormatFloat(c.Y[row], 'g', 4, 64)
	})
	return writeCSV(w, len(c.Y), slices.Concat(placeColumns(c.Details, nil)[1:], []csvColumn{value}, kindColumns(c.Details, len(c.Y), "")))
}

// WriteTruth writes what was released, in the order of the matrix's columns.
func (e Emergency) WriteTruth(w io.Writer) error {
	u := e.Accident.Unknowns()
	return writeCSV(w, u.Len(), []csvColumn{
		namesColumn("species", e.Accident.Species, func(row int) int { return u.Position(dataset.Species, row) }),
		column("start", true, func(row int) string { return stamp(u.Axis(dataset.Time).Times[u.Position(dataset.Time, row)]) }),
		numberColumn("value", e.Accident.Truth),
	})
}
