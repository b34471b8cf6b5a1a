package release

import (
	"math"
	"slices"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/match"
)

// keepUnread keeps the rows that no reading uses: those of missing readings, and those that match none.
// A row with a gap of its own can be neither fitted nor forecast.
func (c *Case) keepUnread(matrix *arranged, given *dataset.Measurements, pairing *match.Pairing, missing []int) (err error) {
	if len(missing)+len(pairing.Spare) == 0 {
		return nil
	}
	const noReading, unwanted = -1, -2
	readingOf := slices.Repeat([]int{unwanted}, matrix.Shape[0])
	for _, row := range pairing.Spare {
		readingOf[row] = noReading
	}
	for _, i := range slices.Backward(missing) {
		if row := pairing.RowOf[i]; row >= 0 {
			readingOf[row] = i
		}
	}
	for _, row := range matrix.read {
		readingOf[row] = unwanted
	}
	rows, readings := make([]int, 0, len(missing)+len(pairing.Spare)), readingOf[:0]
	for row, i := range readingOf {
		if i != unwanted && firstNotFinite(matrix.whole, row) < 0 {
			rows, readings = append(rows, row), append(readings, i)
		}
	}
	if len(rows) == 0 {
		return nil
	}
	unread := &Unread{Rows: make([]int, len(rows))}
	for k, row := range rows {
		unread.Rows[k] = row + 1
	}
	if matrix.Rows != nil {
		unread.Details = matrix.Rows.Details.Select(rows)
	}
	if matrix.Rows != given {
		describeUnread(&unread.Details, given.Details, readings)
	}
	c.completeKinds(&unread.Details, len(rows))
	if unread.Details.Station == nil {
		unread.Details.Station = match.StationsByPosition(unread.Details)
	}
	c.Unread = unread
	unread.M, err = selectRows(matrix.whole, rows)
	return err
}

// describeUnread lays what the table of measurements says about some rows over their labels in the matrix.
func describeUnread(d *dataset.Details, table dataset.Details, readings []int) {
	if slices.Max(readings) < 0 {
		return
	}
	overlay(&d.Station, table.Station, readings, "")
	overlay(&d.Lon, table.Lon, readings, math.NaN())
	overlay(&d.Lat, table.Lat, readings, math.NaN())
	overlay(&d.Height, table.Height, readings, math.NaN())
	overlay(&d.Sigma, table.Sigma, readings, 0)
	overlay(&d.Limit, table.Limit, readings, 0)
	overlay(&d.Kind, table.Kind, readings, dataset.Kind{})
	if d.Start == nil {
		overlay(&d.Start, table.Start, readings, time.Time{})
		overlay(&d.End, table.End, readings, time.Time{})
		d.Undated = table.Undated
	}
}

// overlay sets entry k of a field to entry from[k] of source, where that is not negative.
func overlay[T any](field *[]T, source []T, from []int, unknown T) {
	if source == nil {
		return
	}
	if *field == nil {
		*field = slices.Repeat([]T{unknown}, len(from))
	}
	for k, i := range from {
		if i >= 0 {
			(*field)[k] = source[i]
		}
	}
}

// completeKinds gives each row the one kind of reading that agrees with all that the row states, if there is one.
func (c *Case) completeKinds(d *dataset.Details, rows int) {
	kinds, _ := c.Details.Kinds(len(c.Y))
	if c.Details.Kind == nil {
		return
	}
	stated, of := d.Kinds(rows)
	for k, kind := range stated {
		agreeing := slices.DeleteFunc(slices.Clone(kinds), func(other dataset.Kind) bool { return !match.Agree(kind, other) })
		if len(agreeing) == 1 {
			stated[k] = agreeing[0]
		}
	}
	d.Kind = make([]dataset.Kind, rows)
	for i, k := range of {
		d.Kind[i] = stated[k]
	}
}

// addUnreadMember adds the unread rows of the ensemble's latest member. If it lacks one, no member's are kept.
func (c *Case) addUnreadMember(member *arranged, byLabels bool) error {
	unread := c.Unread
	if unread == nil || len(unread.Ensemble) != len(c.Ensemble)-1 {
		return nil
	}
	rows := make([]int, len(unread.Rows))
	for k, row := range unread.Rows {
		rows[k] = row - 1
	}
	if byLabels {
		own, _ := match.Rows(member.Array, member.Name, &dataset.Measurements{Value: make([]float64, len(rows)), Details: unread.Details}, "")
		if rows = nil; own != nil {
			rows = own.RowOf
		}
	}
	if rows == nil || slices.ContainsFunc(rows, func(row int) bool { return row < 0 || firstNotFinite(member.whole, row) >= 0 }) {
		unread.Ensemble = nil
		return nil
	}
	selected, err := selectRows(member.whole, rows)
	unread.Ensemble = append(unread.Ensemble, selected)
	return err
}
