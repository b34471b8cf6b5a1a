package report

import (
	"io"
	"slices"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/forecast"
	"github.com/retrodict/retrodict/format/npy"
	"github.com/retrodict/retrodict/release"
)

// Release presents the analysis of a release.
type Release struct {
	*release.Analysis
	// Forecast may be nil.
	Forecast   *forecast.Forecast
	Provenance Provenance
}

// Provenance says how a result came about.
type Provenance struct {
	Version string `json:"version"`
	// Settings is anything that JSON can show.
	Settings any             `json:"settings"`
	Seed     uint64          `json:"seed"`
	Inputs   []dataset.Input `json:"inputs"`
	// ProblemFile is the text of the problem.toml that repeats the result. Only the page shows it.
	ProblemFile string `json:"-"`
}

// ReleaseFiles names every file that an analysis may be saved as. The first is the one to open.
func ReleaseFiles() []string {
	return []string{"report.html", "result.json", "estimate.csv", "fit.csv", "draws.npy", "forecast.csv"}
}

// Files returns those of [ReleaseFiles] that this analysis has, and their writers.
func (r Release) Files() (names []string, writers map[string]func(io.Writer) error) {
	writers = map[string]func(io.Writer) error{
		"report.html": r.WriteHTML, "result.json": r.WriteJSON, "estimate.csv": r.WriteEstimateCSV, "fit.csv": r.WriteFitCSV,
	}
	if r.Result.Draws != nil {
		writers["draws.npy"] = r.writeDraws
	}
	if r.hasForecast() {
		writers["forecast.csv"] = r.WriteForecastCSV
	}
	return slices.DeleteFunc(ReleaseFiles(), func(name string) bool { return writers[name] == nil }), writers
}

// AllWarnings returns those of the analysis, and those of the forecast.
func (r Release) AllWarnings() []retrodict.Warning {
	warnings := append([]retrodict.Warning{}, r.Warnings...)
	if r.Forecast != nil {
		warnings = append(warnings, r.Forecast.Warnings...)
	}
	return warnings
}

// reliance is nil unless the totals rest on a station.
func (r Release) reliance() *forecast.Reliance {
	if r.Forecast == nil {
		return nil
	}
	return r.Forecast.Reliance
}

// writeDraws writes one draw of the unknowns a row.
func (r Release) writeDraws(w io.Writer) error {
	count, unknowns := r.Result.Draws.Dims()
	write, err := npy.NewWriter[float64](w, []int{count, unknowns})
	draw := make([]float64, unknowns)
	for i := 0; i < count && err == nil; i++ {
		r.Result.Draw(draw, i)
		err = write(draw)
	}
	return err
}

// isMap reports whether the unknowns are the cells of a map, whose fluxes neither begin nor end.
func (r Release) isMap() bool {
	_, _, isMap := r.Case.Unknowns().Map()
	return isMap
}

// hasPeriod reports whether it means anything to say when the release took place.
func (r Release) hasPeriod() bool {
	return !r.isMap() && r.Case.Unknowns().Steps() > 1 && slices.ContainsFunc(r.Totals, func(t release.Total) bool { return t.Period != nil })
}
