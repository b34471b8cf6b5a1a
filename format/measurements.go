package format

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/table"
)

// ReadMeasurements reads FILE[:NAME] as readings: a table, a DATEM or EURDEP file, or a vector.
func ReadMeasurements(ctx context.Context, spec string) (*dataset.Measurements, error) {
	path, name := Split(spec)
	file, err := Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.Measurements(ctx, name)
}

// ReadSchedule is [ReadMeasurements] for when only the places and times matter: a table need not hold readings.
func ReadSchedule(ctx context.Context, spec string) (*dataset.Measurements, error) {
	path, name := Split(spec)
	file, err := Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, isTable := file.content.(*tables)
	if !isTable {
		return file.Measurements(ctx, name)
	}
	var labels *dataset.Measurements
	sheet, _, err := content.choose(name, true)
	if err == nil {
		labels, err = sheet.Labels(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return labels, nil
}

// IsTable reports whether the file is a table of text or a workbook, as opposed to a set of arrays.
func (f *File) IsTable() bool {
	switch f.content.(type) {
	case *tables, readings:
		return true
	}
	return false
}

// Measurements reads readings from a column of a table, or from a vector. An empty name means the one called
// "value", "y" or the like, or the only one. Arrays beside a vector that are named like a table's other columns
// ("station", "lon", "times" and so on) and are as long give the readings' details.
func (f *File) Measurements(ctx context.Context, name string) (*dataset.Measurements, error) {
	var m *dataset.Measurements
	var err error
	switch content := f.content.(type) {
	case readings:
		m = content.Measurements
	case *tables:
		var sheet *table.Table
		if sheet, name, err = content.choose(name, true); err == nil {
			m, err = sheet.Measurements(ctx, name)
		}
	default:
		return f.vectorOfReadings(ctx, name)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, err)
	}
	return m, nil
}

// readings is the content of a file that holds nothing but measurements.
type readings struct{ *dataset.Measurements }

func (r readings) Variables() []dataset.Variable {
	return []dataset.Variable{{Shape: []int{len(r.Value)}}}
}

func (r readings) Read(context.Context, string) (*dataset.Array, error) {
	labels := *r.Measurements
	labels.Value = nil
	return &dataset.Array{Shape: []int{len(r.Value)}, Data: r.Value, Rows: &labels}, nil
}

// BaseName cuts a variable's name into the group or struct that it lies in, and the rest.
func BaseName(name string) (parent, base string) {
	at := strings.LastIndexAny(name, "./") + 1
	return name[:at], name[at:]
}

func (f *File) vectorOfReadings(ctx context.Context, name string) (*dataset.Measurements, error) {
	if name == "" && len(f.Variables()) > 1 {
		vectors := f.Filter(func(v dataset.Variable) bool { return v.Type.Numeric() && dataset.Rank(v.Shape) <= 1 })
		for _, keep := range []func(base string) bool{
			func(base string) bool { return strings.EqualFold(base, "y") },
			func(base string) bool { return table.ArrayRole(base) == table.Value },
			func(base string) bool { return table.ArrayRole(base) == "" },
		} {
			found := slices.DeleteFunc(slices.Clone(vectors), func(v dataset.Variable) bool {
				_, base := BaseName(v.Name)
				return !keep(base) || dataset.Rank(v.Shape) == 0 && table.ArrayRole(base) == ""
			})
			if len(found) == 1 && name == "" {
				name = found[0].Name
			}
		}
		if name == "" {
			return nil, f.Unclear("it is unclear which array holds the readings")
		}
	}
	name, err := f.resolve(name)
	if err != nil {
		return nil, err
	}
	array, err := f.Array(ctx, name)
	if err != nil {
		return nil, err
	}
	m := &dataset.Measurements{Unit: array.Unit}
	if m.Value, err = array.Vector(); err != nil {
		return nil, fmt.Errorf("%s: %w; the readings are one number for each row of the matrix", f.Spec(name), err)
	}
	if i := slices.IndexFunc(m.Value, func(v float64) bool { return math.IsInf(v, 0) }); i >= 0 {
		return nil, fmt.Errorf("%s: reading %d is infinite; correct it, or make it NaN to leave it out", f.Spec(name), i+1)
	}
	group, _ := BaseName(name)
	kinds := map[string][]string{}
	for _, v := range f.Variables() {
		parent, base := BaseName(v.Name)
		role := table.ArrayRole(base)
		count, _ := dataset.Count(v.Shape)
		fits := count == len(m.Value) && dataset.Rank(v.Shape) <= 1 || role == table.Times && count == 2*len(m.Value) && slices.Contains(v.Shape, 2)
		if parent != group || v.Name == name || role == "" || role == table.Value || !fits || v.Type == dataset.Other || v.Sparse {
			continue
		}
		detail, err := f.bareArray(ctx, v.Name)
		if err != nil {
			return nil, err
		}
		if role == table.Medium || role == table.Species || role == table.Unit {
			kinds[role] = detail.Words
			continue
		}
		if edges, _ := f.Attribute(v.Name, "bounds"); role == table.Times && edges != "" && m.Start == nil && m.End == nil {
			if bounds, err := f.bareArray(ctx, group+edges); err == nil && slices.Equal(bounds.Shape, []int{len(m.Value), 2}) {
				detail.Shape, detail.Data = bounds.Shape, bounds.Data
			}
		}
		if err := f.addDetail(m, role, v.Name, detail); err != nil {
			return nil, fmt.Errorf("%s: %w", f.Spec(v.Name), err)
		}
	}
	if err := table.SetKinds(m, kinds[table.Medium], kinds[table.Species], kinds[table.Unit]); err != nil {
		return nil, fmt.Errorf("%s: %w", f.Spec(name), err)
	}
	if m.Start == nil {
		m.Start = m.End
	} else if m.End == nil {
		m.End = m.Start
	}
	return m, nil
}

func (f *File) addDetail(m *dataset.Measurements, role, name string, array *dataset.Array) error {
	switch role {
	case table.Station:
		m.Station = array.Words
		for _, number := range array.Data {
			m.Station = append(m.Station, strconv.FormatFloat(number, 'f', -1, 64))
		}
	case table.Lon:
		m.Lon = array.Data
	case table.Lat:
		m.Lat = array.Data
	case table.Height:
		m.Height = array.Data
	case table.Sigma:
		m.Sigma = array.Data
		return checkSpreads(m.Sigma)
	case table.Limit:
		m.Limit = array.Data
		for i, limit := range m.Limit {
			if limit > 0 && m.Value[i] == 0 {
				m.SetBelow(i, limit)
			}
		}
		return checkSpreads(m.Limit)
	default:
		return f.addTimes(m, role, name, array)
	}
	return nil
}

// checkSpreads turns unknown deviations or limits into 0, and refuses negative ones.
func checkSpreads(spreads []float64) error {
	for i, v := range spreads {
		if math.IsNaN(v) {
			spreads[i] = 0
		} else if v < 0 || math.IsInf(v, 0) {
			return fmt.Errorf("entry %d is %v; if that stands for \"not known\", make it NaN", i+1, v)
		}
	}
	return nil
}

func (f *File) addTimes(m *dataset.Measurements, role, name string, array *dataset.Array) error {
	times, undated, err := f.timesOfReadings(name, array)
	if err != nil {
		return err
	}
	m.Undated = undated
	count := len(m.Value)
	switch {
	case len(times) == 2*count && array.Shape[0] == count:
		m.Start, m.End = make([]time.Time, count), make([]time.Time, count)
		for i := range count {
			m.Start[i], m.End[i] = times[2*i], times[2*i+1]
		}
	case len(times) == 2*count:
		m.Start, m.End = times[:count], times[count:]
	case role == table.End:
		m.End = times
	case role == table.Start || m.Start == nil:
		m.Start = times
	}
	return nil
}
