package locate

import (
	"math"
	"slices"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/errormodel"
	"github.com/retrodict/retrodict/internal/match"
)

// caveats says where a result may mislead.
func (m *model) caveats(r *Result) (warnings []retrodict.Warning) {
	warn := func(code, format string, args ...any) {
		warnings = append(warnings, retrodict.Warningf(code, format, args...))
	}
	named := func(rows []int) string {
		return english.Some(len(rows), func(i int) string { return match.Label(r.Readings, rows[i]) })
	}
	switch {
	case len(r.Sources) == 2:
		warn("two_sources", "two sources explain the readings decisively better than one; the map shows both, with half of the probability each")
	case r.OneOverNone < decisive:
		warn("weak_signal", "a release does not explain the readings decisively better than errors alone; the map holds only if there was one")
	case r.TwoOverOne > decisive:
		warn("poor_fit", "two sources in about the same place fit decisively better than one: the release may span several layers or cells")
	case r.TwoOverOne > possible:
		warn("possibly_two_sources", "two sources would explain the readings better than one, but not decisively; the map allows for that, and the other figures hold only if there was one")
	}
	if slices.ContainsFunc(r.Region.Cells, m.onEdge) {
		warn("region_at_edge", "the region touches the edge of the grid, so the source may lie outside it; run the transport model on a wider grid")
	}
	// Runs may be of different lengths, so the detections' own may begin after the first step.
	if len(m.Steps) > 1 && (r.Start.Lower.Before(m.Steps[0].End) || r.Start.Estimate.Before(m.Steps[m.places.firstStep].End)) {
		warn("release_at_start", "the release may have begun before the detections' runs reach back to, and perhaps further upwind; run them further back")
	} else if r.PartlyUnseen > 0.5 {
		warn("release_partly_unseen", "the release may have begun earlier or ended later than any reading could see; the total and the times leave that out")
	}
	if r.Unreached != nil {
		warn("unreached_detections", "%s cannot be reached from the region: %s; there may be another source, or the transport model is wrong there",
			english.Count(len(r.Unreached), "detection"), named(r.Unreached))
	}
	if r.Unexplained != nil {
		warn("unexplained_readings", "the fit misses %s by far: %s", english.Count(len(r.Unexplained), "reading"), named(r.Unexplained))
	}
	if slices.ContainsFunc(m.readings.Kinds, func(k errormodel.Kind) bool { return k.Species != r.Species }) {
		warn("several_species", "all species help to place the source, each with an amount of its own; the amounts given are those of %s", r.Species)
	}
	return warnings
}

// onEdge reports whether there is anything beyond a cell that the grid does not cover.
func (s *sensitivities) onEdge(cell int) bool {
	column, row := cell%len(s.X), cell/len(s.X)
	_, _, south, north := s.Bounds(cell)
	atPole := func(latitude float64) bool { return s.circles && math.Abs(latitude) > 90-(north-south)*0.75 }
	return !s.circles && (column == 0 || column == len(s.X)-1) || row == 0 && !atPole(south) || row == len(s.Y)-1 && !atPole(north)
}
