package xlsx

import (
	"context"
	"encoding/xml"
	"strconv"
	"strings"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/internal/raw"
)

// maxColumns is Excel's own limit.
const maxColumns, maxCells = 16384, 20_000_000

// rows are the rows of a sheet that hold something.
type rows struct {
	lines []int
	cells [][]string
}

// MaxRows returns the number of rows.
func (r *rows) MaxRows(int) int { return len(r.lines) }

// Scan visits the rows, all at the width of the widest.
func (r *rows) Scan(_ func(int, string) bool, visit func(line int, cells []string) error) error {
	padded := make([]string, r.width())
	for i, cells := range r.cells {
		clear(padded[copy(padded, cells):])
		if err := visit(r.lines[i], padded); err != nil {
			return err
		}
	}
	return nil
}

func (r *rows) width() (widest int) {
	for _, cells := range r.cells {
		widest = max(widest, len(cells))
	}
	return widest
}

func (b *book) readStrings(ctx context.Context, part string) error {
	return b.elements(ctx, part, func(e xml.StartElement, decoder *xml.Decoder) error {
		if e.Name.Local != "si" {
			return nil
		}
		text, _, err := content(decoder, "si")
		b.shared = append(b.shared, text)
		return err
	})
}

func (b *book) readRows(ctx context.Context, part string) (*rows, error) {
	sheet := &rows{}
	line, column, width := 0, 0, 0
	err := b.elements(ctx, part, func(e xml.StartElement, decoder *xml.Decoder) error {
		if e.Name.Local == "row" {
			stated, _ := strconv.ParseUint(attribute(e, "r"), 10, 31)
			line, column = max(line+1, int(stated)), 0
		}
		if e.Name.Local != "c" {
			return nil
		}
		stated := 0
		for _, letter := range strings.TrimRight(attribute(e, "r"), "0123456789") {
			stated = min(maxColumns+1, 26*stated+int(letter&0x1f))
		}
		if column = max(column+1, stated); column > maxColumns {
			return dataset.Malformed("row %d has a cell beyond Excel's last column; save the workbook again", line)
		}
		text, err := b.cellText(e, decoder, line)
		if err != nil || text == "" {
			return err
		}
		if len(sheet.lines) == 0 || sheet.lines[len(sheet.lines)-1] != line {
			sheet.lines, sheet.cells = append(sheet.lines, line), append(sheet.cells, nil)
		}
		if width = max(width, column); b.cells+width*len(sheet.lines) > maxCells {
			return dataset.TooLarge("the workbook spans more than %d cells, which is the limit; save the table as CSV or npy", maxCells)
		}
		cells := &sheet.cells[len(sheet.cells)-1]
		*cells = append(append(*cells, make([]string, column-1-len(*cells))...), text)
		return nil
	})
	b.cells += width * len(sheet.lines)
	return sheet, err
}

func (b *book) cellText(e xml.StartElement, decoder *xml.Decoder, line int) (string, error) {
	text, isFormula, err := content(decoder, "c")
	switch kind := attribute(e, "t"); {
	case err != nil:
		return "", err
	case text == "" && isFormula && kind != "str":
		return "=…", nil // never calculated, which is not the same as missing
	case text != "" && kind == "s":
		index, err := strconv.Atoi(text)
		if err != nil || index < 0 || index >= len(b.shared) {
			return "", dataset.Malformed("row %d refers to a text that the workbook lacks; save it again", line)
		}
		return b.shared[index], nil
	}
	return text, nil
}

// content reads to the end of an element, and joins its values and runs of text. Phonetic guides are left out.
func content(decoder *xml.Decoder, element string) (text string, isFormula bool, err error) {
	var joined strings.Builder
	wanted, phonetic := false, false
	for {
		token, err := decoder.RawToken()
		if err != nil {
			return "", false, raw.ReadError(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			name := token.Name.Local
			wanted, phonetic, isFormula = name == "v" || name == "t", phonetic || name == "rPh", isFormula || name == "f"
		case xml.CharData:
			if wanted && !phonetic {
				joined.Write(token)
			}
		case xml.EndElement:
			if token.Name.Local == element {
				return strings.TrimSpace(joined.String()), isFormula, nil
			}
			wanted, phonetic = false, phonetic && token.Name.Local != "rPh"
		}
	}
}
