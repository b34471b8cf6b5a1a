package table

import (
	"context"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
)

// Array reads the table as a matrix with its labels. Stations, times and a column of readings go to its Rows.
// With a column's name, or where the readings are all there is, the array is that one column.
func (t *Table) Array(ctx context.Context, name string) (*dataset.Array, error) {
	p, err := t.planMatrix()
	if name != "" || err == nil && len(p.matrix) == 0 {
		readings, err := t.Measurements(ctx, name)
		if err != nil {
			return nil, err
		}
		values := readings.Value
		readings.Value = nil
		return &dataset.Array{Shape: []int{len(values), 1}, Data: values, Unit: readings.Unit, Rows: readings}, nil
	}
	if err != nil {
		return nil, err
	}
	if err := t.checkOneColumn(); err != nil {
		return nil, err
	}
	b, err := t.read(ctx, p)
	if err != nil {
		return nil, err
	}
	array := &dataset.Array{Shape: []int{len(b.lines), len(p.matrix)}, Data: b.numbers}
	if array.Rows, err = b.measurements(); err != nil {
		return nil, err
	}
	if t.hasHeader {
		for _, j := range p.matrix {
			array.Columns = append(array.Columns, t.spellHeader(t.columns[j].header))
		}
	}
	return array, nil
}

// checkOneColumn refuses a lone column of decimal commas, which could as well be two columns with a row cut short.
func (t *Table) checkOneColumn() error {
	if len(t.columns) > 1 || t.hasHeader || t.sheet.Separator == 0 {
		return nil
	}
	for _, r := range t.first {
		if strings.Contains(r.cells[0], ",") {
			return dataset.Malformed("line %d: %q could be one number with a decimal comma, or two columns of which some row lacks one; complete the rows, or use decimal points",
				r.line, cell.Excerpt(r.cells[0]))
		}
	}
	return nil
}

// spellHeader writes out a header that is a spreadsheet's date or day number.
func (t *Table) spellHeader(header string) string {
	if date, err := cell.ParseTime(header); t.sheet.Separator == 0 && err == nil {
		return cell.Stamp(date)
	}
	day, _ := cell.Number(header)
	if !isDayNumber(day) {
		return strings.Clone(header)
	}
	precision := time.Minute
	if _, decimals, _ := strings.Cut(header, "."); len(decimals) <= 3 && t.sheet.Separator != 0 {
		precision = 15 * time.Minute // a thousandth of a day is more than a minute
	}
	return cell.Stamp(t.fromDayNumber(day).Round(precision))
}

// fromDayNumber returns the time of a spreadsheet's day number, to the second.
func (t *Table) fromDayNumber(day float64) time.Time {
	epoch := t.sheet.Epoch
	if epoch.IsZero() {
		epoch = time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	}
	return epoch.Add(time.Duration(day * 24 * float64(time.Hour))).Round(time.Second)
}
