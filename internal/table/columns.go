package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/retrodict/retrodict/internal/cell"
)

// content is what the first cells of a column hold.
type content uint8

const (
	nothing content = iota
	numbers
	words
)

type column struct {
	index   int
	header  string
	role    role
	exact   bool
	content content
	// mixed says that some of its words are numbers, or what a program prints for one that failed.
	mixed bool
	// example is its first cell that is not missing.
	example string
	// cells is filled by reading the table, for a column that is not part of the matrix.
	cells []string
}

func (c *column) String() string {
	if c.header == "" {
		return fmt.Sprintf("column %d", c.index+1)
	}
	return fmt.Sprintf("column %d (%s)", c.index+1, cell.Excerpt(c.header))
}

func (t *Table) describeColumns(header []string) {
	width := len(t.first[0].cells)
	if header != nil {
		shifted := len(header) == width-1 && t.first[0].cells[width-1] != ""
		if shifted && t.countsRows(0) && header[len(header)-1] != "value" { // R heads no column of row names
			header = append([]string{""}, header...)
		} else if shifted && t.sheet.Separator != ',' {
			header = append(header, "")
		}
		width = len(header)
	}
	t.columns = make([]column, width)
	for j := range t.columns {
		c := &t.columns[j]
		c.index = j
		if header != nil {
			c.header = header[j]
			c.role, c.exact = roleOf(c.header)
		}
		balance, onlyMarks := 0, true
		for _, r := range t.first {
			if j >= len(r.cells) || r.cells[j] == "" {
				continue
			}
			s := r.cells[j]
			c.content, onlyMarks = numbers, onlyMarks && (isMark(s) || cell.Missing(s))
			c.mixed = c.mixed || isReading(s) || s[0] == '*' || s[0] == '#' && !cell.Missing(s)
			if isReading(s) {
				balance++
			} else if !cell.Missing(s) {
				balance--
			}
			if c.example == "" && !cell.Missing(s) {
				c.example = s
			}
		}
		if balance < 0 {
			c.content = words
		}
		if c.content == words && !c.exact && c.role != start && c.role != end && cell.IsTime(c.example) {
			c.role = unknown // as for "measurement date"
		}
		if onlyMarks && c.example != "" && c.role != flag {
			c.content, c.role, c.exact = words, remark, true
		} else if c.role == medium && c.content == numbers && c.example != "" && !strings.EqualFold(c.header, "kind") || c.role == height && c.content == words && !isReading(strings.TrimRight(c.example, " m")) {
			c.role, c.exact = unknown, false
		}
	}
	if header != nil && width > 1 && header[0] == "" && t.countsRows(0) {
		t.columns[0].role, t.columns[0].exact = remark, true
	}
}

// countsRows reports whether a column holds the numbers that pandas and R give to rows.
func (t *Table) countsRows(j int) bool {
	seen := map[string]bool{}
	for _, r := range t.first {
		if _, err := strconv.ParseUint(r.cells[j], 10, 32); err != nil || seen[r.cells[j]] {
			return false
		}
		seen[r.cells[j]] = true
	}
	return true
}

// plan says what one reading of the table takes from each column.
type plan struct {
	// matrix lists the columns that are read as numbers.
	matrix []int
	// labels holds the columns of each role. All but times, flags and remarks have at most one.
	labels [roles][]*column
	// chosen says that the readings are one column of several that the user might have named.
	chosen bool
	// statedUnit is that of a column of readings which is not read.
	statedUnit string
}

func (p *plan) one(r role) *column {
	if len(p.labels[r]) == 0 {
		return nil
	}
	return p.labels[r][0]
}

// planMatrix takes all numbers that are not labels as a matrix.
func (t *Table) planMatrix() (*plan, error) {
	columns := slices.Clone(t.columns)
	has := func(r role) bool {
		return slices.ContainsFunc(columns, func(c column) bool { return c.exact && c.role == r })
	}
	labelled := has(station) || has(start) || has(end) || has(moment) || has(lon) && has(lat) ||
		slices.ContainsFunc(columns, func(c column) bool { return c.content == words || strings.EqualFold(c.header, "value") })
	last := len(columns) - 1
	for last > 0 && (columns[last].content != numbers || columns[last].role == sigma || columns[last].role == limit) {
		last--
	}
	measured := columns[last].role == value && (columns[last].exact || labelled) && last > 0 &&
		!slices.ContainsFunc(columns, func(c column) bool { return c.header == "x" && columns[last].header == "y" })
	for j := range columns {
		c := &columns[j]
		// In a table with no labels, "error" or "dose" may well be the name of an unknown.
		if keep := c.exact && (labelled || c.role == remark || measured && c.role != value) || j == last && measured; !keep && c.content != words {
			c.role = unknown
		}
	}
	return t.assign(columns)
}

// planReadings takes the readings from the named column, or from the one that looks like them.
func (t *Table) planReadings(name string) (*plan, error) {
	columns := slices.Clone(t.columns)
	if name != "" {
		chosen := t.find(name)
		if chosen < 0 {
			return nil, fmt.Errorf("there is no column %q; the columns are %s", name, t.listHeaders())
		}
		for j := range columns {
			if columns[j].role == value {
				columns[j].role = unknown
			}
		}
		columns[chosen].role, columns[chosen].exact = value, true
	}
	p, err := t.assign(columns)
	if err != nil {
		return nil, err
	}
	if p.one(value) == nil {
		switch {
		case len(p.matrix) == 0 && p.one(height) != nil:
			p.labels[value], p.labels[height] = p.labels[height], nil
		case len(p.matrix) == 1:
			p.labels[value] = []*column{&columns[p.matrix[0]]}
		case t.hasHeader:
			return nil, fmt.Errorf(`it is unclear which column holds the readings; name it "value", or choose it as FILE:COLUMN from %s`, t.listHeaders())
		case t.sheet.Separator == ',' && len(p.matrix) == 2:
			return nil, fmt.Errorf(`line %d: %q could be two columns, or one number with a decimal comma; add a header line that calls the readings "value"`,
				t.firstLine, strings.Join(t.first[0].cells, ","))
		default:
			return nil, fmt.Errorf(`the table has %d columns of numbers and no header; add a header line that calls the readings "value"`, len(p.matrix))
		}
	}
	for _, j := range p.matrix {
		if c := &columns[j]; c.example == "" && c != p.one(value) { // its first mark may lie further down
			p.labels[remark] = append(p.labels[remark], c)
		}
	}
	p.matrix, p.chosen = nil, name != ""
	return p, nil
}

// find returns the column with the given header, with or without its unit, or -1.
func (t *Table) find(name string) int {
	return slices.IndexFunc(t.columns, func(c column) bool {
		bare, _ := splitUnit(c.header)
		return strings.EqualFold(c.header, name) || strings.EqualFold(strings.TrimSpace(bare), name)
	})
}

func (t *Table) listHeaders() string {
	const most = 16
	var headers []string
	for _, c := range t.columns[:min(len(t.columns), most)] {
		headers = append(headers, strconv.Quote(cell.Excerpt(c.header)))
	}
	if len(t.columns) > most {
		headers = append(headers, "…")
	}
	return strings.Join(headers, ", ")
}

// assign gives each role its columns. Text under an unknown header is told by its content.
func (t *Table) assign(columns []column) (*plan, error) {
	p := &plan{}
	for j := range columns {
		if c := &columns[j]; c.role != unknown && (c.exact || c.content != words || c.role != value && c.role != sigma && c.role != limit) {
			p.labels[c.role] = append(p.labels[c.role], c)
		}
	}
	var dates []*column
	for j := range columns {
		c := &columns[j]
		identifies := strings.EqualFold(c.header, "id") || strings.EqualFold(c.header, "name") || strings.EqualFold(c.header, "code")
		switch {
		case c.role != unknown, c.content == nothing && c.header == "":
		case c.content == words && cell.IsTime(c.example):
			dates = append(dates, c)
		case identifies || c.content == words && j == 0 && len(columns) > 1 && !strings.ContainsAny(c.example[:1], "*#"):
			if p.one(station) == nil {
				p.labels[station] = []*column{c}
			}
		case c.content != words || c.mixed || !t.hasHeader:
			p.matrix = append(p.matrix, j)
		default:
			p.labels[remark] = append(p.labels[remark], c)
		}
	}
	if err := p.placeDates(dates); err != nil {
		return nil, err
	}
	for _, r := range [...]role{value, station, lon, lat, height, duration, sigma, limit, medium, species, unit} {
		if err := p.keepBest(r); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// keepBest leaves a role with one column: the one that names it best.
func (p *plan) keepBest(r role) error {
	rivals := p.labels[r]
	if len(rivals) < 2 {
		return nil
	}
	rank := func(c *column) int {
		name, unit := splitUnit(c.header)
		switch name = strings.ToLower(strings.TrimSpace(name)); {
		case name == "y" || unit == "%":
			return 2
		case name == "value" || name == "station" || name == "kind" || name == "height" || name == "sigma" || name == "limit":
			return 0
		case c.exact:
			return 1
		}
		return 3
	}
	slices.SortStableFunc(rivals, func(a, b *column) int { return rank(a) - rank(b) })
	if rank(rivals[0]) == rank(rivals[1]) && r != station && r != medium && r != unit {
		remedy := "rename or remove one"
		if r == value {
			remedy = `call only the readings "value", or choose them as FILE:COLUMN`
		}
		return fmt.Errorf("%s and %s seem to hold the same thing; %s", rivals[0], rivals[1], remedy)
	}
	p.labels[r] = rivals[:1]
	return nil
}
