package transport_test

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format"
	"github.com/retrodict/retrodict/format/netcdf"
	"github.com/retrodict/retrodict/transport"
)

// hour counts from the start of 1 April 2020.
func hour(h float64) time.Time {
	return time.Date(2020, 4, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(h * float64(time.Hour)))
}

func save(t testing.TB, name string, content []byte) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// table reads rows of a table, in which a word such as @1.5 stands for that hour.
func table(t testing.TB, rows ...string) *dataset.Measurements {
	t.Helper()
	for k, row := range rows {
		cells := strings.Split(row, ",")
		for j, text := range cells {
			var h float64
			if _, err := fmt.Sscanf(text, "@%g", &h); err == nil {
				cells[j] = hour(h).Format(time.RFC3339)
			}
		}
		rows[k] = strings.Join(cells, ",")
	}
	at, err := format.ReadSchedule(t.Context(), save(t, "at.csv", []byte(strings.Join(rows, "\n")+"\n")))
	if err != nil {
		t.Fatal(err)
	}
	return at
}

func load(t testing.TB, at *dataset.Measurements, options transport.Options, paths ...string) *transport.Fields {
	t.Helper()
	f, err := transport.Load(t.Context(), paths, at, options)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func sample(t *testing.T, at *dataset.Measurements, sampling transport.Sampling, paths ...string) (*dataset.Array, []retrodict.Warning) {
	t.Helper()
	matrix, warnings, err := transport.Sample(t.Context(), paths, at, sampling)
	if err != nil {
		t.Fatal(err)
	}
	return matrix, warnings
}

// series returns a field's values at a point of the lowest layer, step by step.
func series(f *transport.Fields, field transport.Field, lon, lat float64) []float64 {
	values := make([]float64, f.StepCount())
	cell, onGrid := f.Find(lon, lat)
	for _, plane := range field {
		if onGrid && plane.Layer == 0 {
			values[plane.Step] = plane.At(cell)
		}
	}
	return values
}

func wantNear(t *testing.T, name string, got []float64, tolerance float64, want ...float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= tolerance*math.Abs(b) }) {
		t.Errorf("%s: got %v, want %v", name, got, want)
	}
}

func wantCodes(t *testing.T, warnings []retrodict.Warning, want ...string) {
	t.Helper()
	if !slices.EqualFunc(warnings, want, func(w retrodict.Warning, code string) bool { return w.Code == code }) {
		t.Errorf("the warnings are %v, want %v", warnings, want)
	}
}

func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("the error is %v, which lacks %q", err, word)
		}
	}
}

type attributes map[string]any

// ncFile builds a classic NetCDF file of doubles and text.
type ncFile struct {
	names     []string
	sizes     []int
	global    attributes
	variables []ncVariable
}

type ncVariable struct {
	name       string
	dimensions []int
	attributes attributes
	content    any
}

// add adds a variable of []float64 or of text. Its axes are written as "time=3 lat=2".
func (f *ncFile) add(name, axes string, a attributes, content any) {
	v := ncVariable{name: name, attributes: a, content: content}
	for axis := range strings.FieldsSeq(strings.ReplaceAll(axes, "=", ",")) {
		dimension, length, _ := strings.Cut(axis, ",")
		if !slices.Contains(f.names, dimension) {
			var size int
			_, _ = fmt.Sscan(length, &size)
			f.names, f.sizes = append(f.names, dimension), append(f.sizes, size)
		}
		v.dimensions = append(v.dimensions, slices.Index(f.names, dimension))
	}
	f.variables = append(f.variables, v)
}

func (f *ncFile) axis(name string, a attributes, values ...float64) {
	f.add(name, fmt.Sprint(name, "=", len(values)), a, values)
}

// fill adds a variable whose axes exist, with a value for each index.
func (f *ncFile) fill(name, axes string, a attributes, value func(index []int) float64) {
	f.add(name, axes, a, nil)
	v, count := &f.variables[len(f.variables)-1], 1
	for _, d := range v.dimensions {
		count *= f.sizes[d]
	}
	values, index := make([]float64, count), make([]int, len(v.dimensions))
	for k := range values {
		for axis, rest := len(index)-1, k; axis >= 0; axis-- {
			index[axis], rest = rest%f.sizes[v.dimensions[axis]], rest/f.sizes[v.dimensions[axis]]
		}
		values[k] = value(index)
	}
	v.content = values
}

func (f *ncFile) save(t testing.TB, name string) string {
	if err := netcdf.Available(); err != nil {
		t.Skip(err)
	}
	encode := func(value any) (kind, count int, data []byte) {
		if text, ok := value.(string); ok {
			return 2, len(text), append([]byte(text), make([]byte, -len(text)&3)...)
		}
		data, _ = binary.Append(nil, binary.BigEndian, value)
		return 6, len(data) / 8, data
	}
	var header, body []byte
	put := func(numbers ...int) {
		for _, n := range numbers {
			header = binary.BigEndian.AppendUint32(header, uint32(n))
		}
	}
	word := func(text string) {
		_, count, data := encode(text)
		put(count)
		header = append(header, data...)
	}
	list := func(a attributes) {
		put(12*min(1, len(a)), len(a))
		for _, key := range slices.Sorted(maps.Keys(a)) {
			kind, count, data := encode(a[key])
			word(key)
			put(kind, count)
			header = append(header, data...)
		}
	}
	for range 2 { // the first pass finds the header's length
		start := len(header)
		header, body = []byte("CDF\x01"), nil
		put(0, 10, len(f.names))
		for k, name := range f.names {
			word(name)
			put(f.sizes[k])
		}
		list(f.global)
		put(11, len(f.variables))
		for _, v := range f.variables {
			kind, _, data := encode(v.content)
			word(v.name)
			put(len(v.dimensions))
			put(v.dimensions...)
			list(v.attributes)
			put(kind, len(data), start+len(body))
			body = append(body, data...)
		}
	}
	return save(t, name, append(header, body...))
}

// point is a release of FLEXPART's, between two hours.
type point struct {
	name                            string
	lon, lat, bottom, top, from, to float64
}

// flexpartRun is a run of 6 hourly steps from hour 0, on 3 × 2 cells of one degree from 179°E and 60°N, with layers up to 100 and 500 m.
type flexpartRun struct {
	backward         bool
	source, receptor float64
	species          string
	decay            float64
	points           []point
	// air and ground give the values as the file has them.
	air    func(point, hour, layer, cell int) float64
	ground func(point, hour int) float64
}

func (r flexpartRun) save(t testing.TB) string {
	direction, origin := 1.0, 0.0
	stamps := []float64{3600, 7200, 10800, 14400, 18000, 21600}
	if r.backward {
		direction, origin = -1, 6
		for k := range stamps {
			stamps[k] *= -1
		}
	}
	f := &ncFile{global: attributes{"ldirect": direction, "loutstep": 3600 * direction, "loutaver": 3600 * direction,
		"ind_source": max(1, r.source), "ind_receptor": max(1, r.receptor)}}
	f.axis("time", attributes{"units": "seconds since " + hour(origin).Format("2006-01-02 15:04")}, stamps...)
	f.axis("longitude", nil, 179, 180, 181)
	f.axis("latitude", nil, 60, 61)
	f.axis("height", nil, 100, 500)
	points, names := fmt.Sprint("pointspec=", len(r.points)), ""
	for _, p := range r.points {
		names += fmt.Sprintf("%-12s", p.name)
	}
	f.add("RELCOM", points+" nchar=12", nil, names)
	for k, name := range strings.Fields("RELLNG1 RELLNG2 RELLAT1 RELLAT2 RELZZ1 RELZZ2 RELSTART RELEND RELXMASS") {
		f.fill(name, points, nil, func(i []int) float64 {
			p := r.points[i[0]]
			return []float64{p.lon, p.lon, p.lat, p.lat, p.bottom, p.top, 3600 * (p.from - origin), 3600 * (p.to - origin), 2}[k]
		})
	}
	f.fill("spec001_mr", "nageclass=1 pointspec time height latitude longitude", attributes{"long_name": r.species + " ", "decay": r.decay}, func(i []int) float64 {
		if r.backward {
			i[2] = 5 - i[2]
		}
		return r.air(i[1], i[2], i[3], 3*i[4]+i[5])
	})
	if r.ground != nil {
		f.fill("DD_spec001", "nageclass pointspec time latitude longitude", nil, func(i []int) float64 { return r.ground(i[1], i[2]) })
	}
	return f.save(t, "grid.nc")
}

// cdump builds a HYSPLIT run on the grid of a flexpartRun, with one layer, whose periods lie between the given hours.
func cdump(t testing.TB, name, species string, lon, lat float32, hours []int, value func(period, cell int) float32) string {
	var file []byte
	record := func(parts ...any) {
		var content []byte
		for _, part := range parts {
			content, _ = binary.Append(content, binary.BigEndian, part)
		}
		length := binary.BigEndian.AppendUint32(nil, uint32(len(content)))
		file = append(file, slices.Concat(length, content, length)...)
	}
	date := func(h int) []int32 { return []int32{20, 4, 1, int32(h)} }
	record([]byte("TEST"), date(0), []int32{0, 1, 0})
	record(date(hours[0]), []float32{lat, lon, 10}, int32(0))
	record([]int32{2, 3}, []float32{1, 1, 60, 179})
	record([]int32{1, 100})
	record(int32(1), []byte(species))
	for p := range len(hours) - 1 {
		record(date(hours[p]), []int32{0, 0})
		record(date(hours[p+1]), []int32{0, 0})
		values := make([]float32, 6)
		for cell := range values {
			values[cell] = value(p, cell)
		}
		record([]byte(species), int32(100), values)
	}
	return save(t, name, file)
}

// srm builds a file whose sample lies between two hours, with steps of 3 hours on cells of half a degree, and a mass of 1e15.
func srm(t testing.TB, position string, from, to float64, station string, rows ...string) string {
	header := fmt.Sprintf("%s %s %s 0.1E+16 9 3 3 0.50 0.50 %s\n", position, hour(from).Format("20060102 15"), hour(to).Format("20060102 15"), station)
	return save(t, "field.srm", []byte(header+strings.Join(rows, "\n")+"\n"))
}

// areaAt returns that of a cell of one degree, in m².
func areaAt(lat float64) float64 {
	const degree = 6371e3 * math.Pi / 180
	return degree * degree * math.Cos(lat*math.Pi/180)
}
