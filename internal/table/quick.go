package table

import (
	"strings"

	"github.com/retrodict/retrodict/internal/cell"
)

// quickRow reads an ordinary line of a matrix in one pass, without cutting it into cells first. It reports false for
// any other line, which is then read cell by cell.
func (b *body) quickRow(text string, at int) bool {
	separator, columns := b.table.sheet.Separator, len(b.table.columns)
	row := b.numbers[at*len(b.matrix):][:len(b.matrix)]
	text = strings.TrimRight(text, " \r\n")
	for j, k := 0, 0; j < columns; j++ {
		for len(text) > 0 && text[0] == ' ' {
			text = text[1:]
		}
		var length int
		switch {
		case k == len(row) || b.matrix[k] != j:
			if length = strings.IndexByte(text, separator); length < 0 {
				length = len(text)
			}
			label := strings.TrimSpace(text[:length])
			if separator == ' ' || strings.IndexByte(label, ',') >= 0 || j == 0 && (label == "" || label[0] == '#' || label[0] == '%' || isSum(label)) {
				return false
			}
			if c := b.labelAt[j]; c != nil {
				c.cells[at] = label
			}
		case len(text) > 1 && text[0] == '0' && text[1] == separator: // most of a transport matrix
			row[k], length = 0, 1
			k++
		default:
			if row[k], length = cell.Leading(text); length == 0 {
				if length = strings.IndexByte(text, separator); length < 0 {
					length = len(text)
				}
				var ok bool
				if row[k], ok = cell.Plain(text[:length]); !ok {
					return false
				}
			}
			k++
		}
		if length == len(text) {
			return j == columns-1
		}
		if text[length] != separator {
			return false
		}
		text = text[length+1:]
	}
	return text == ""
}
