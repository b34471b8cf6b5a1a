package table

// Rows is a [Chunk] whose cells are already apart.
type Rows struct {
	lines []int
	cells [][]string
	width int
}

// Append adds a row, which it keeps without copying.
func (r *Rows) Append(line int, cells []string) {
	r.lines, r.cells, r.width = append(r.lines, line), append(r.cells, cells), max(r.width, len(cells))
}

// MaxRows returns the number of rows.
func (r *Rows) MaxRows(int) int { return len(r.lines) }

// Scan visits the rows, all at the width of the widest.
func (r *Rows) Scan(_ func(int, string) bool, visit func(line int, cells []string) error) error {
	padded := make([]string, r.width)
	for i, cells := range r.cells {
		clear(padded[copy(padded, cells):])
		if err := visit(r.lines[i], padded); err != nil {
			return err
		}
	}
	return nil
}
