package format

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/xlsx"
	"github.com/retrodict/retrodict/internal/table"
)

// tables is the content of a text file, which is one table without a name, or of a workbook.
// A name chooses a sheet, a column, or both as "sheet:column".
type tables struct {
	names  []string
	sheets []*table.Table
}

// openWorkbook keeps the sheets that hold a table.
func openWorkbook(ctx context.Context, source *io.SectionReader) (container, error) {
	sheets, err := xlsx.Read(ctx, source, source.Size())
	if err != nil {
		return nil, err
	}
	t := &tables{}
	for _, sheet := range sheets {
		if found, err := table.New(sheet.Sheet); err == nil {
			t.names, t.sheets = append(t.names, sheet.Name), append(t.sheets, found)
		}
	}
	if len(t.sheets) == 0 {
		return nil, dataset.Malformed("no visible sheet has rows of numbers; check that this is the right workbook")
	}
	return t, nil
}

func (t *tables) Variables() []dataset.Variable {
	variables := make([]dataset.Variable, len(t.sheets))
	for i, sheet := range t.sheets {
		variables[i] = dataset.Variable{Name: t.names[i], Shape: sheet.Shape()}
	}
	return variables
}

func (t *tables) Read(ctx context.Context, name string) (*dataset.Array, error) {
	sheet, column, err := t.choose(name, false)
	if err != nil {
		return nil, err
	}
	return sheet.Array(ctx, column)
}

// choose returns the sheet and the column that a name means. With readings, a lone sheet that has some needs no name.
func (t *tables) choose(name string, readings bool) (sheet *table.Table, column string, err error) {
	first, column, _ := strings.Cut(name, ":")
	if i := slices.IndexFunc(t.names, func(sheet string) bool { return sheet != "" && strings.EqualFold(sheet, first) }); i >= 0 {
		return t.sheets[i], column, nil
	}
	candidates := t.sheets
	if len(candidates) > 1 && readings {
		candidates = slices.DeleteFunc(slices.Clone(candidates), func(sheet *table.Table) bool { return !sheet.HasReadings() })
	}
	if len(candidates) != 1 {
		return nil, "", fmt.Errorf("it is unclear which sheet to read; choose one as FILE:SHEET from %s", strings.Join(t.names, ", "))
	}
	return candidates[0], name, nil
}
