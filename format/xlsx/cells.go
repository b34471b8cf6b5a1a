package xlsx

import (
	"cmp"
	"context"
	"encoding/xml"
	"strconv"
	"strings"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/internal/raw"
	"github.com/retrodict/retrodict/internal/table"
)

// maxColumns is Excel's own limit.
const maxColumns, maxCells = 16384, 20_000_000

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

func (b *book) readSheet(ctx context.Context, part string) (table.Sheet, error) {
	sheet := table.Sheet{Epoch: b.epoch, PointsAreDecimal: true}
	var lines []int
	var rows [][]string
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
		if kind := attribute(e, "t"); kind != "" && kind != "n" && table.HasAmbiguousPoint(text) {
			sheet.PointsAreDecimal = false
		}
		if len(lines) == 0 || lines[len(lines)-1] != line {
			lines, rows = append(lines, line), append(rows, nil)
		}
		if width = max(width, column); b.cells+width*len(lines) > maxCells {
			return dataset.TooLarge("the workbook spans more than %d cells, which is the limit; save the table as CSV or npy", maxCells)
		}
		cells := &rows[len(rows)-1]
		*cells = append(append(*cells, make([]string, column-1-len(*cells))...), text)
		return nil
	})
	b.cells += width * len(lines)
	all := &table.Rows{}
	for i, line := range lines {
		all.Append(line, rows[i])
	}
	sheet.Chunks = []table.Chunk{all}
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
	case text != "" && (kind == "" || kind == "n"):
		if index, _ := strconv.ParseUint(attribute(e, "s"), 10, 31); int(index) < len(b.styles) {
			return b.styles[index].spell(text, b.epoch), nil
		}
	}
	return text, nil
}

// content reads to the end of an element, and joins its runs of text or, without any, takes its value. Phonetic guides are left out.
func content(decoder *xml.Decoder, element string) (text string, isFormula bool, err error) {
	var runs, value strings.Builder
	inside, phonetic := "", false
	for {
		token, err := decoder.RawToken()
		if err != nil {
			return "", false, raw.ReadError(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			name := token.Name.Local
			inside, phonetic, isFormula = name, phonetic || name == "rPh", isFormula || name == "f"
		case xml.CharData:
			if inside == "t" && !phonetic {
				runs.Write(token)
			} else if inside == "v" {
				value.Write(token)
			}
		case xml.EndElement:
			if token.Name.Local == element {
				return strings.TrimSpace(cmp.Or(runs.String(), value.String())), isFormula, nil
			}
			inside, phonetic = "", phonetic && token.Name.Local != "rPh"
		}
	}
}
