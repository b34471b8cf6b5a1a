package table

import (
	"context"
	"slices"
	"strings"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
)

// HasAmbiguousPoint reports whether a cell is a number or a bound such as 1.234, whose point may set off thousands.
func HasAmbiguousPoint(text string) bool {
	mark, sure := cell.DecimalMark(strings.TrimLeft(text, boundMarks))
	return mark == '.' && !sure
}

// checkDecimalMarks refuses a number such as 1,234 unless the rest of the table shows that its mark is the decimal one.
func (b *body) checkDecimalMarks(ctx context.Context) error {
	numeric := slices.Clone(b.matrix)
	for _, r := range [...]role{value, lon, lat, sigma, limit} {
		if c := b.one(r); c != nil {
			numeric = append(numeric, c.index)
		}
	}
	type evidence struct {
		sure  bool
		doubt error
	}
	var point, comma evidence
	for _, chunk := range b.table.sheet.Chunks {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		_ = b.table.scanData(chunk, nil, func(line int, cells []string) error { // the chunks were read without error
			for _, j := range numeric {
				if j >= len(cells) {
					continue
				}
				s := strings.TrimLeft(cells[j], boundMarks)
				mark, sure := cell.DecimalMark(s)
				seen := &point
				if mark == ',' {
					seen = &comma
				}
				// Positions are never in the thousands.
				sure = sure || b.table.columns[j].role == lon || b.table.columns[j].role == lat
				if seen.sure = seen.sure || mark != 0 && sure; mark != 0 && !sure && seen.doubt == nil {
					seen.doubt = dataset.Malformed("line %d, %s: %q could be %s or %s; write all numbers with a decimal point and no mark between thousands",
						line, &b.table.columns[j], cells[j], strings.Replace(s, ",", ".", 1), strings.Replace(s, string(mark), "", 1))
				}
			}
			return nil
		})
	}
	switch {
	case comma.doubt != nil && (point.sure || !comma.sure && b.table.sheet.Separator != ';'):
		return comma.doubt
	case (comma.sure || comma.doubt != nil) && !b.table.sheet.PointsAreDecimal:
		return point.doubt
	}
	return nil
}
