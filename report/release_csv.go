package report

import (
	"cmp"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/release"
)

// WriteEstimateCSV writes one row for each column of the matrix, in their order.
func (r Release) WriteEstimateCSV(w io.Writer) error {
	c, u := r.Case, r.Case.Unknowns()
	along := func(axis string) func(row int) int {
		positions, _ := u.Groups(axis)
		return func(row int) int { return positions[row] }
	}
	columns := []csvColumn{namesColumn("species", c.Species, along(dataset.Species))}
	for _, name := range []string{dataset.Site, dataset.Height, dataset.Lat, dataset.Lon, dataset.Y, dataset.X} {
		if !u.Has(name) {
			continue
		}
		axis, position := u.Axis(name), along(name)
		// A position is its name, its coordinate, or else its number.
		coordinates := centres(axis)
		switch {
		case axis.Labels != nil:
			columns = append(columns, namesColumn(name, axis.Labels, position))
		case coordinates != nil:
			columns = append(columns, column(name, true, func(row int) string { return csvNumber(coordinates[position(row)]) }))
		default:
			columns = append(columns, column(name+"_index", true, func(row int) string { return strconv.Itoa(position(row) + 1) }))
		}
		for k, end := range []string{"_from", "_to"} {
			columns = append(columns, column(name+end, name == dataset.Height && axis.Bounds != nil, func(row int) string { return csvNumber(axis.Bounds[position(row)][k]) }))
		}
	}
	var starts, ends []string
	for step := range c.Times {
		start, end := c.Bounds(release.Period{First: step, Last: step})
		starts, ends = append(starts, stamp(start)), append(ends, stamp(end))
	}
	step, unseen := along(dataset.Time), marks(u.Len(), r.Result.Unseen)
	return writeCSV(w, u.Len(), append(columns,
		column("step", u.Has(dataset.Time), func(row int) string { return strconv.Itoa(step(row) + 1) }),
		column("start", c.Times != nil, func(row int) string { return starts[step(row)] }),
		column("end", c.Times != nil, func(row int) string { return ends[step(row)] }),
		numberColumn("estimate", r.Result.X),
		column("lower", true, numberColumn("", r.Lower).cell),
		column("upper", true, numberColumn("", r.Upper).cell),
		namesColumn("unit", []string{c.Unit}, func(int) int { return 0 }),
		column("seen", true, func(row int) string { return strconv.FormatBool(!unseen[row]) }),
		numberColumn("visibility", r.Result.Visibility),
		numberColumn("first_guess", c.FirstGuess),
		numberColumn("truth", c.Truth),
		column("region", c.Regions != nil, func(row int) string { return strconv.Itoa(c.Regions[row]) }),
	))
}

// WriteFitCSV writes one row for each reading that was used.
func (r Release) WriteFitCSV(w io.Writer) error {
	c, d := r.Case, r.Case.Details
	unexplained, faulty := marks(len(c.Y), r.Result.Unexplained), marks(len(c.Y), r.Result.Faulty)
	status := func(row int) string {
		switch {
		case unexplained[row]:
			return "unexplained"
		case faulty[row]:
			return "faulty"
		case c.BelowLimit(row):
			return "below_limit"
		case entry(d.Above, row):
			return "above_limit"
		}
		return "ok"
	}
	kinds := kindColumns(d, len(c.Y), c.ReadingUnit)
	return writeCSV(w, len(c.Y), slices.Concat(placeColumns(d, c.Row), []csvColumn{
		numberColumn("measured", c.Y),
		numberColumn("sigma", d.Sigma),
		numberColumn("limit", d.Limit),
		numberColumn("modelled", r.Result.Fitted),
		numberColumn("background", r.Result.Background),
		column("residual", true, func(row int) string { return csvNumber(r.Residual(row)) }),
		kinds[0],
		column("status", true, status),
	}, kinds[1:]))
}

// placeColumns say where and when readings are taken.
func placeColumns(d dataset.Details, number func(row int) int) []csvColumn {
	return []csvColumn{
		column("row", true, func(row int) string { return strconv.Itoa(number(row)) }),
		textColumn("station", d.Station),
		numberColumn("lon", d.Lon),
		numberColumn("lat", d.Lat),
		column("start", len(d.Start) > 0, func(row int) string { return readingTime(d.Start[row], d.Undated, time.RFC3339Nano) }),
		column("end", len(d.End) > 0, func(row int) string { return readingTime(d.End[row], d.Undated, time.RFC3339Nano) }),
	}
}

// kindColumns are the unit, the kind and the species of so many readings.
func kindColumns(d dataset.Details, readings int, usualUnit string) []csvColumn {
	kinds, of := d.Kinds(readings)
	var units, media, species []string
	for _, kind := range kinds {
		units, media, species = append(units, cmp.Or(kind.Unit, usualUnit)), append(media, kind.Medium), append(species, kind.Species)
	}
	kindOf := func(row int) int { return of[row] }
	return []csvColumn{namesColumn("unit", units, kindOf), namesColumn("kind", media, kindOf), namesColumn("species", species, kindOf)}
}

// marks is true at the listed indices.
func marks(n int, indices []int) []bool {
	marked := make([]bool, n)
	for _, i := range indices {
		marked[i] = true
	}
	return marked
}
