package srm

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
)

// rows collects a file's values by step. Their places count cells from the first row's, since the file need not state its grid.
type rows struct {
	header
	line, columns int
	// turn is the number of cells round the Earth, or 0 if that is not whole.
	turn int
	// lon and lat are the first row's, and previous is the last line that was read.
	lon, lat float64
	previous string
	steps    [][]entry
}

type entry struct {
	column, row int32
	value       float32
}

func newRows(h header) *rows {
	r := &rows{header: h, lon: math.NaN(), steps: make([][]entry, int(math.Ceil(h.hours/h.step))+2)}
	if cells := math.Round(360 / h.dx); math.Abs(cells*h.dx-360) < h.dx/100 {
		r.turn = int(cells)
	}
	return r
}

func (r *rows) malformed(what string, args ...any) error {
	return dataset.Malformed("line %d of the SRM file %s; the file may be damaged or cut short, so copy it again", r.line, fmt.Sprintf(what, args...))
}

// A word is a number with the blanks before it and the one after. Most rows repeat the step and one coordinate of the row before.
type word struct {
	text  string
	value float64
}

// scan reads the numbers of the line that text begins with, in place of those of the line before. It returns how many there are,
// or -1 if there is anything else, and the length of the line.
func scan(text string, words *[5]word) (count, length int) {
	for at := 0; ; count++ {
		if count < 3 && words[count].text != "" && strings.HasPrefix(text[at:], words[count].text) {
			at += len(words[count].text)
			continue
		}
		from := at
		for ; at < len(text) && text[at] <= ' '; at++ {
			if text[at] == '\n' {
				return count, at + 1
			}
		}
		if at == len(text) {
			return count, at
		}
		v, length := cell.Leading(text[at:])
		if end := at + length; length == 0 || end < len(text) && text[end] > ' ' {
			if length = strings.IndexFunc(text[at:], func(c rune) bool { return c <= ' ' }); length < 0 {
				length = len(text) - at
			}
			var ok bool
			if v, ok = cell.Plain(text[at : at+length]); !ok {
				return -1, 0
			}
		}
		if count == len(words) {
			return -1, 0
		}
		if at += length; at < len(text) && text[at] == ' ' {
			at++
			words[count] = word{text[from:at], v}
		} else {
			words[count] = word{value: v}
		}
	}
}

// addLines adds the rows of whole lines.
func (r *rows) addLines(text string) error {
	var words [5]word
	previous := r.previous
	for text != "" {
		r.line++
		count, length := scan(text, &words)
		if count != 0 {
			if r.columns = cmp.Or(r.columns, count); count < 4 || count != r.columns || endsEarly(text[:length], previous) {
				line, _, _ := strings.Cut(text, "\n")
				return r.malformed("is %q, not a whole row of lat, lon, step and value", cell.Excerpt(strings.TrimSpace(line)))
			}
			if err := r.add(words[0].value, words[1].value, words[2].value, words[3].value/r.mass); err != nil {
				return err
			}
			previous = text[:length]
		}
		text = text[length:]
	}
	r.previous = strings.Clone(previous)
	return nil
}

func (r *rows) add(lat, lon, step, value float64) error {
	switch {
	case step < 0:
		return dataset.Unsupported("this is the SRM file of a forward run (its steps are negative); give backward runs, one for each sample")
	case step != math.Floor(step) || step >= float64(len(r.steps)):
		return r.malformed("has the step %v, where the header allows %v hours in steps of %v", step, r.hours, r.step)
	case !(math.Abs(lat) <= 90+r.dy && math.Abs(lon) <= 720 && math.Abs(value) < math.MaxFloat32):
		return r.malformed("has a position or a value that makes no sense")
	case math.IsNaN(r.lon):
		r.lon, r.lat = lon, lat
	}
	east := lon - r.lon
	east -= 360 * math.Floor((east+r.dx/2)*(1./360))
	if r.turn == 0 && east > 180 { // the grid cannot go round the Earth, so it lies on either side of the first row
		east -= 360
	}
	x, y := east*(1/r.dx), (lat-r.lat)*(1/r.dy) // these divisions need not wait for the row
	column, row := math.RoundToEven(x), math.RoundToEven(y)
	if math.Abs(x-column) > 0.25 || math.Abs(y-row) > 0.25 {
		return r.malformed("lies between the cells of a grid of %v° by %v°", r.dx, r.dy)
	}
	n := int(step)
	if r.steps[n] == nil && n > 0 { // a plume widens from step to step
		r.steps[n] = make([]entry, 0, len(r.steps[n-1])*5/4)
	}
	r.steps[n] = append(r.steps[n], entry{int32(column), int32(row), float32(value)})
	return nil
}

// endsEarly reports whether the file stops inside a number: without a line end, and with less of an exponent than the row before.
func endsEarly(line, previous string) bool {
	if line[len(line)-1] <= ' ' {
		return false
	}
	exponent := func(line string) int {
		line = strings.TrimSpace(line)
		last := line[strings.LastIndexAny(line, " \t")+1:]
		if at := strings.IndexAny(last, "eEdD"); at >= 0 {
			return len(last) - at
		}
		return 0
	}
	return exponent(line) < exponent(previous)
}

func (r *rows) run() (*dataset.Backward, error) {
	first := slices.IndexFunc(r.steps, func(step []entry) bool { return step != nil })
	if first < 0 {
		return nil, dataset.Malformed("the SRM file ends after its header; check that the run finished, or copy the file again")
	}
	last, count := len(r.steps)-1, len(r.steps)-2
	for r.steps[last] == nil {
		last--
	}
	receptor := dataset.Receptor{Name: r.station, Height: math.NaN(), Period: r.sample}
	receptor.Lon, receptor.Lat = r.position(r.steps[first])
	if fromZero := first == 0 || r.columns == 5 && last < count; !fromZero {
		r.steps, last = r.steps[1:], last-1
	}
	r.steps = r.steps[:max(count, last+1)]
	if last+1 < count {
		receptor.Shortfall = fmt.Sprintf("its rows go back %v of the header's %v hours", float64(last+1)*r.step, r.hours)
	}
	length := time.Duration(math.Round(r.step*3600)) * time.Second
	for n := range r.steps {
		end := r.sample.End.Add(-time.Duration(n) * length)
		receptor.Steps = append(receptor.Steps, dataset.Period{Start: end.Add(-length), End: end})
	}
	run := &dataset.Backward{Source: dataset.Amount}
	west, south, err := r.fitGrid(run)
	receptor.Read = func(_ context.Context, _ int, visit dataset.PlaneVisitor) error {
		for n, step := range r.steps {
			cells, values := r.plane(step, west, south, run.Lon.Count)
			r.steps[n] = nil
			visit(n, 0, cells, values)
		}
		return nil
	}
	run.Receptors = []dataset.Receptor{receptor}
	return run, err
}

// position returns the station's. In its first step a field lies around its station, which tells the header's two numbers apart.
func (r *rows) position(firstStep []entry) (lon, lat float64) {
	peak := slices.MaxFunc(firstStep, func(a, b entry) int { return cmp.Compare(a.value, b.value) })
	distance := func(lon, lat float64) float64 {
		if math.Abs(lat) > 90 {
			return math.Inf(1)
		}
		return math.Hypot(math.Remainder(r.lon+float64(peak.column)*r.dx-lon, 360)*math.Cos(lat*math.Pi/180), r.lat+float64(peak.row)*r.dy-lat)
	}
	if distance(r.a, r.b) < distance(r.b, r.a) {
		return r.a, r.b
	}
	return r.b, r.a
}

// fitGrid sets the axes to the extent in the header or, if there is none or values lie beyond it, to the least that holds the values.
// It returns their first column and row.
func (r *rows) fitGrid(run *dataset.Backward) (west, south int, err error) {
	turn := r.turn
	west, east, north := math.MaxInt, math.MinInt, math.MinInt
	south = math.MaxInt
	occupied := make([]bool, turn)
	for _, step := range r.steps {
		for _, e := range step {
			west, east, south, north = min(west, int(e.column)), max(east, int(e.column)), min(south, int(e.row)), max(north, int(e.row))
			if turn > 0 {
				occupied[int(e.column)%turn] = true
			}
		}
	}
	width, height := east-west+1, north-south+1
	if turn > 0 {
		west, width = dataset.ShortestArc(occupied)
	}
	run.Cropped = true
	if e := r.extent; e != nil && math.Abs(e[0]) <= 720 && math.Abs(e[1]) <= 90+r.dy && min(e[2], e[3]) >= 1 && e[2] <= 360/r.dx+2 && e[3] <= 180/r.dy+2 {
		// The header may name the first cell's corner where the rows name centres.
		column, row := int(math.Ceil(math.Remainder(e[0]-r.lon, 360)/r.dx-0.25)), int(math.Ceil((e[1]-r.lat)/r.dy-0.25))
		columns, rows, inset := int(e[2]), int(e[3]), west-column
		if turn > 0 {
			columns, inset = min(columns, turn), (inset%turn+turn)%turn
		}
		if (columns == turn || inset >= 0 && inset+width <= columns) && row <= south && south+height <= row+rows {
			west, south, width, height, run.Cropped = column, row, columns, rows, false
		}
	}
	if width*height > math.MaxInt32 {
		return 0, 0, dataset.TooLarge("the SRM file's grid has %d × %d cells, past the limit of %d; check the spacing in its header", width, height, math.MaxInt32)
	}
	run.Lon = dataset.Axis{First: r.lon + float64(west)*r.dx, Step: r.dx, Count: width}
	run.Lat = dataset.Axis{First: r.lat + float64(south)*r.dy, Step: r.dy, Count: height}
	return west, south, nil
}

// plane numbers the cells of one step. Of two rows for one cell, as where a global grid repeats its first column, the larger counts.
func (r *rows) plane(step []entry, west, south, width int) (cells []int32, values []float32) {
	turn, keys := r.turn, make([]uint64, 0, len(step))
	for _, e := range step {
		column := int(e.column) - west
		if turn > 0 && uint(column) >= uint(turn) {
			column = (column%turn + turn) % turn
		}
		if e.value != 0 {
			keys = append(keys, uint64((int(e.row)-south)*width+column)<<32|uint64(math.Float32bits(e.value)))
		}
	}
	slices.Sort(keys)
	cells, values = make([]int32, 0, len(keys)), make([]float32, 0, len(keys))
	for k, key := range keys {
		if k+1 == len(keys) || keys[k+1]>>32 != key>>32 {
			cells, values = append(cells, int32(key>>32)), append(values, math.Float32frombits(uint32(key)))
		}
	}
	return cells, values
}
