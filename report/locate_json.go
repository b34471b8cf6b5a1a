package report

import (
	"slices"
	"time"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/jsonnum"
	"github.com/retrodict/retrodict/locate"
)

type locationJSON struct {
	Format  int     `json:"format"`
	Unit    string  `json:"unit"`
	Species string  `json:"species,omitempty"`
	Level   float64 `json:"level"`
	sourceJSON
	Sources     []sourceJSON        `json:"sources"`
	Sites       []rankedSiteJSON    `json:"sites,omitempty"`
	Warnings    []retrodict.Warning `json:"warnings"`
	Unreached   []int               `json:"unreached"`
	Unexplained []int               `json:"unexplained"`
	SharedError jsonnum.Number      `json:"shared_error"`
	WindError   float64             `json:"wind_error"`
	OneOverNone jsonnum.Number      `json:"log_bayes_factor_one_over_none"`
	TwoOverOne  jsonnum.Number      `json:"log_bayes_factor_two_over_one"`
	Provenance  Provenance          `json:"provenance"`
	Lon         jsonnum.Numbers     `json:"lon,omitempty"`
	Lat         jsonnum.Numbers     `json:"lat,omitempty"`
	X           jsonnum.Numbers     `json:"x,omitempty"`
	Y           jsonnum.Numbers     `json:"y,omitempty"`
	Tops        jsonnum.Numbers     `json:"layer_tops,omitempty"`
	Times       []any               `json:"times,omitempty"`
	Rows        []int               `json:"rows"`
	Fitted      jsonnum.Numbers     `json:"fitted"`
	Probability []jsonnum.Numbers   `json:"probability"`
	Correlation []jsonnum.Numbers   `json:"correlation"`
	Regard      []jsonnum.Numbers   `json:"field_of_regard"`
}

type positionJSON struct {
	Lon *float64 `json:"lon,omitempty"`
	Lat *float64 `json:"lat,omitempty"`
	X   *float64 `json:"x,omitempty"`
	Y   *float64 `json:"y,omitempty"`
}

type sourceJSON struct {
	Best   positionJSON `json:"best"`
	Region struct {
		Level float64 `json:"level"`
		Cells int     `json:"cells"`
		Area  float64 `json:"area"`
		Unit  string  `json:"area_unit"`
	} `json:"region"`
	Total    intervalJSON               `json:"total"`
	Start    map[string]any             `json:"start"`
	End      map[string]any             `json:"end"`
	Layers   jsonnum.Numbers            `json:"layer_probability"`
	Repeated float64                    `json:"repeated"`
	Unseen   float64                    `json:"partly_unseen"`
	Profile  map[string]jsonnum.Numbers `json:"profile"`
}

type rankedSiteJSON struct {
	Name string `json:"name"`
	positionJSON
	Probability jsonnum.Number `json:"probability"`
	Total       *intervalJSON  `json:"total"`
}

// JSON returns the result as [WriteJSON] takes it.
func (l Location) JSON() any {
	rowsOf := func(readings []int) []int {
		rows := []int{}
		for _, i := range readings {
			rows = append(rows, l.Rows[i]+1)
		}
		return rows
	}
	byLatitude := func(values []float64) (rows []jsonnum.Numbers) {
		for row := range slices.Chunk(values, len(l.X)) {
			rows = append(rows, row)
		}
		return rows
	}
	j := locationJSON{Format: ResultFormat, Unit: l.Unit, Species: l.Species, Level: l.Level, sourceJSON: l.sourceAsJSON(l.Source),
		Warnings: append([]retrodict.Warning{}, l.Warnings...), Unreached: rowsOf(l.Unreached), Unexplained: rowsOf(l.Unexplained),
		SharedError: jsonnum.Number(l.SharedError), WindError: l.WindError, OneOverNone: jsonnum.Number(l.OneOverNone), TwoOverOne: jsonnum.Number(l.TwoOverOne), Provenance: l.Provenance,
		Lon: l.X, Lat: l.Y, Tops: l.Tops, Fitted: l.Fitted,
		Probability: byLatitude(l.Probability), Correlation: byLatitude(l.Correlation), Regard: byLatitude(l.FieldOfRegard)}
	if l.Metres {
		j.Lon, j.Lat, j.X, j.Y = nil, nil, l.X, l.Y
	}
	for _, row := range l.Rows {
		j.Rows = append(j.Rows, row+1)
	}
	for _, step := range l.Steps {
		j.Times = append(j.Times, l.timeAsJSON(step.Start))
	}
	for _, s := range l.Sources {
		j.Sources = append(j.Sources, l.sourceAsJSON(s))
	}
	for _, site := range l.Sites {
		j.Sites = append(j.Sites, rankedSiteJSON{site.Name, l.positionAsJSON(site.X, site.Y), jsonnum.Number(site.Probability), new(intervalAsJSON(site.Total))})
	}
	if l.Sites != nil {
		j.Sites = append(j.Sites, rankedSiteJSON{Name: "none of these", Probability: jsonnum.Number(l.NoneOfThese)})
	}
	return j
}

func (l Location) positionAsJSON(x, y float64) positionJSON {
	if l.Metres {
		return positionJSON{X: &x, Y: &y}
	}
	return positionJSON{Lon: &x, Lat: &y}
}

func (l Location) timeAsJSON(t time.Time) any {
	if l.Undated {
		return dataset.UndatedNumber(t)
	}
	return t.UTC()
}

func (l Location) sourceAsJSON(s locate.Source) sourceJSON {
	j := sourceJSON{Best: l.positionAsJSON(s.BestX, s.BestY), Total: intervalAsJSON(s.Total), Layers: s.LayerProbability, Repeated: s.Repeated, Unseen: s.PartlyUnseen}
	j.Region.Level, j.Region.Cells, j.Region.Area, j.Region.Unit = l.Level, len(s.Region.Cells), s.Region.Area/1e6, "km²"
	if l.Metres {
		j.Region.Area, j.Region.Unit = s.Region.Area, "m²"
	}
	if l.Steps == nil {
		return j
	}
	asJSON := func(m locate.Moment) map[string]any {
		return map[string]any{"estimate": l.timeAsJSON(m.Estimate), "lower": l.timeAsJSON(m.Lower), "upper": l.timeAsJSON(m.Upper)}
	}
	estimate, lower, upper := profileOf(s)
	j.Start, j.End, j.Profile = asJSON(s.Start), asJSON(s.End), map[string]jsonnum.Numbers{"estimate": estimate, "lower": lower, "upper": upper}
	return j
}

func profileOf(s locate.Source) (estimate, lower, upper []float64) {
	for _, step := range s.Profile {
		estimate, lower, upper = append(estimate, step.Estimate), append(lower, step.Lower), append(upper, step.Upper)
	}
	return estimate, lower, upper
}
