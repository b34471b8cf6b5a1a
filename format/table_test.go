package format_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format"
)

const cleanTable = `station,lon,lat,start,end,value
Wien,16.37,48.2,2020-04-13T00:00:00Z,2020-04-13T03:00:00Z,1234.5
Graz,15.4,47.07,2020-04-01T21:00:00Z,2020-04-02T00:00:00Z,<0.3
Brest,-4.5,48.4,2020-04-02T03:00:00Z,2020-04-02T06:00:00Z,
`

func april(day, hour int) time.Time { return time.Date(2020, 4, day, hour, 0, 0, 0, time.UTC) }

func checkClean(t *testing.T, spec string) {
	t.Helper()
	m, err := format.ReadMeasurements(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	want := dataset.Details{
		Station: []string{"Wien", "Graz", "Brest"}, Lon: []float64{16.37, 15.4, -4.5}, Lat: []float64{48.2, 47.07, 48.4},
		Start: []time.Time{april(13, 0), april(1, 21), april(2, 3)}, End: []time.Time{april(13, 3), april(2, 0), april(2, 6)},
		Limit: []float64{0, .3, 0}, Below: []bool{false, true, false},
	}
	if !same(m.Value, []float64{1234.5, 0, math.NaN()}) || !reflect.DeepEqual(m.Details, want) {
		t.Errorf("got %v and\n%v, want\n%v", m.Value, m.Details, want)
	}
}

func TestTablesAsPeopleSaveThem(t *testing.T) {
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanTable) }
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(with(",", "\t"))
	for name, content := range map[string]string{
		"clean":          cleanTable,
		"Windows":        "\ufeff" + with("\n", "\r\n"),
		"old Mac":        with("\n", "\r"),
		"UTF-16":         utf16,
		"decimal commas": with("1234.5", "1.234,5", ",", ";", ".", ","),
		"separator hint": "sep=|\n" + with(",", "|"),
		"spaces":         with(",\n", "  NaN\n", ",", "  ", "T", " ", "<", "< "),
		"quotes":         `"` + strings.TrimSuffix(with(",", `", "`, "\n", "\"\n\"", "1234.5", "1,234.5"), `"`),
		"titles":         "Air filters, April,,,,\nYear,2020,,,,\n,,,,,\n" + with("Graz", "\n,,,,,\nGraz") + "\nTotal,,,,,1234.5\nSource: the laboratory\n",
		"comments":       "# exported \"today\n#" + with("Graz", "# checked\nGraz"),
		"synonyms":       with("station,lon,lat,start,end,value", "Site ID,LONGITUDE [deg],Station latitude,Sampling start (UTC),Stop_Time,Cs-137 activity (Bq/m3)"),
		"day numbers": with("2020-04-13T00:00:00Z", "43934", "2020-04-13T03:00:00Z", "43934.125", "2020-04-01T21:00:00Z", "43922.875", "2020-04-02T00:00:00Z", "43923",
			"2020-04-02T03:00:00Z", "43923.125", "2020-04-02T06:00:00Z", "43923.25"),
		"pasted":            "```csv\n" + with("-4.5", "4.5-", "16.37", "１６．３７") + "```\n",
		"units row":         with("value\n", "value\n,deg,deg,UTC,UTC,Bq/m3\n"),
		"extra columns":     with("station", ",station,analyst,weight", "Wien", "0,Wien,me,3", "Graz", "1,Graz,you,4", "Brest", "2,Brest,me,5"),
		"hemispheres":       with("-4.5", "4°30'W", "16.37", "16.37 E", "48.2,", "48.2°N,"),
		"day first":         with("2020-04-13", "13/04/2020", "2020-04-01", "01/04/2020", "2020-04-02", "02/04/2020", "T", " ", ":00Z", ""),
		"month first":       with("2020-04-13", "4/13/20", "2020-04-01", "4/1/20", "2020-04-02", "4/2/20", "T00:", " 12:", "T21:00:00Z", " 9:00 PM", "T0", " ", ":00Z", " AM"),
		"month names":       with("2020-04-13", "13-Apr-2020", "2020-04-01", "1 April 2020", "2020-04-02", "Apr 2nd 2020", "T", " ", "Z", " UTC"),
		"offsets":           with("13T00:00:00Z", "13 02:00+02:00", "01T21:00:00Z", "01T16:00-0500"),
		"date and time":     with("start,end", "start date,start time,end date,end time", "T", ",", "Z", ""),
		"one date":          "station,lon,lat,date,from,to,value\nWien,16.37,48.2,13.04.2020,00:00,03:00,1234.5\nGraz,15.4,47.07,01.04.2020,21:00,00:00,<0.3\nBrest,-4.5,48.4,02.04.2020,03:00,06:00,n/a",
		"duration and flag": "station,lon,lat,start,duration (h),flag,value\nWien,16.37,48.2,2020041300,3,,1234.5\nGraz,15.4,47.07,2020040121,3,<,0.3\nBrest,-4.5,48.4,2020040203,3,,#N/A",
		"limit column":      with("value", "value,MDA", "1234.5", "1234.5,", "<0.3", "<MDA,0.3", "Z,\n", "Z,,\n"),
		"DATEM":             "title\nyear mn dy shr dur lat lon Bq stn\r\n2020 04 13 0000 0300 48.2 16.37 1234.5 Wien\r\n2020 4 1 2100 0300 47.07 15.4 <.3 Graz\n2020 04 02 0300 0300 48.4 -4.5 -9 Brest\n",
	} {
		t.Run(name, func(t *testing.T) { checkClean(t, save(t, content)) })
	}
}

func workbook(t testing.TB, from1904 bool) []byte {
	book := excelize.NewFile()
	defer book.Close()
	errs := []error{book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}), book.SetCellStr("Sheet1", "A1", "Read me first")}
	for name, rows := range map[string][][]any{
		"Filters": {{"Air filters"}, {}, {"Station", "Lon", "Lat", "Start", "End", "Value"}, {"Wien", 16.37, 48.2, april(13, 0), april(13, 3), 1234.5},
			{"Graz", 15.4, 47.07, april(1, 21), "2020-04-02", "<0,3"}, {}, {"Brest", -4.5, 48.4, april(2, 3), april(2, 6)}},
		"M": {{april(1, 0), april(1, 3)}, {.123456789012345, 2}, {3, 4}},
	} {
		_, err := book.NewSheet(name)
		errs = append(errs, err)
		for i, row := range rows {
			errs = append(errs, book.SetSheetRow(name, fmt.Sprint("B", i+2), &row))
		}
	}
	var file bytes.Buffer
	for _, err := range append(errs, book.Write(&file)) {
		if err != nil {
			t.Fatal(err)
		}
	}
	return file.Bytes()
}

func TestWorkbooks(t *testing.T) {
	for _, from1904 := range []bool{false, true} {
		path := save(t, workbook(t, from1904))
		checkClean(t, path)
		checkClean(t, path+":filters:value")
		array := checkArray(t, path+":M", []int{2, 2}, []float64{.123456789012345, 2, 3, 4})
		if want := []string{"2020-04-01T00:00Z", "2020-04-01T03:00Z"}; !slices.Equal(array.Columns, want) {
			t.Errorf("the columns are %q", array.Columns)
		}
		_, err := format.ReadArray(t.Context(), path)
		checkError(t, err, "which sheet", "Filters")
	}
}

func TestAWorkbooksOwnNumbersAreNeverAmbiguous(t *testing.T) {
	read := func(value any) (*dataset.Measurements, error) {
		book := excelize.NewFile()
		defer book.Close()
		var file bytes.Buffer
		if err := errors.Join(book.SetSheetCol("Sheet1", "A1", &[]any{"value", value, "2,5"}), book.Write(&file)); err != nil {
			t.Fatal(err)
		}
		return format.ReadMeasurements(t.Context(), save(t, file.Bytes()))
	}
	if m, err := read(1.234); err != nil || !same(m.Value, []float64{1.234, 2.5}) {
		t.Errorf("a number beside a typed decimal comma gives %+v, %v", m, err)
	}
	_, err := read("1.234")
	checkError(t, err, "1.234 or 1234")
}

func TestBareReadings(t *testing.T) {
	for _, content := range []string{"0.5\n2\n-1e-3\n", "0.5,2,-1e-3", "0.5 2 -1e-3\n", "Dose rate\n0,5\n2\n-0,001\n", "0,5\n2\n-0,001\n",
		"Run 12\n\n5.0D-01\n2\n-1.0-003\n", "time,kg\n1,0.5\n2,2\n3,−0.001\n", ",0\n0,0.5\n1,2\n2,-0.001\n", "\"x\"\n\"1\" 0.5\n\"2\" 2\n\"3\" -0.001\n"} {
		if m, err := format.ReadMeasurements(t.Context(), save(t, content)); err != nil || !same(m.Value, []float64{.5, 2, -.001}) {
			t.Errorf("%q gives %+v, %v", content, m, err)
		}
	}
}

func TestSigmaMayBeRelativeOrDoubled(t *testing.T) {
	for _, content := range []string{"value,sigma\n20,1\n", "value,uncertainty (%)\n20,5\n", "value,error\n20,5%\n", "value,uncertainty (k=2)\n20,±2\n"} {
		if m, err := format.ReadMeasurements(t.Context(), save(t, content)); err != nil || !same(m.Sigma, []float64{1}) {
			t.Errorf("%q gives %+v, %v", content, m, err)
		}
	}
}

func TestDoubtfulTablesAreRefused(t *testing.T) {
	for content, parts := range map[string][]string{
		"start,value\n01/02/2024,1\n02/02/2024,2\n":          {"line 2", `"01/02/2024"`, "1 February 2024", "2 January 2024"},
		"start,value\n13/02/2024,1\n02/14/2024,2\n":          {"line 3", "another order"},
		"start,value\n2024-02-30,1\n":                        {"line 2", "not a date"},
		"start,end,value\n2024-02-02,2024-02-01,1\n":         {"line 2", "before it starts"},
		"value,sigma\n1,0.1\n2,-9.99\n":                      {"line 3", "(sigma)", "-9.99"},
		"value\n1\n-999\n-0.2\n":                             {"line 3", "-999", "missing"},
		"value\n1\n2\n1.2.3\n":                               {"line 4", `"1.2.3"`},
		"station,value\nA,ND\nB,1\n":                         {"line 2", "limit"},
		"station,value\nA,\"1,234\"\nB,2.5\n":                {"line 2", "1.234 or 1234"},
		"station;value\nA;1.234\nB;2,5\n":                    {"line 2", "1.234 or 1234"},
		"station,value\nA,1,5\nB,2\n":                        {"line 2", "decimal points"},
		"station,lon,value\nA,1,1\nB,2,2\nC,3":               {"line 4", "cut short"},
		"station,value\nA,1\n\"B,2\nC,3\n":                   {"line 3", "quotation mark"},
		"lat,value\n1,1\n120,2\n":                            {"line 3", "120"},
		"value,unit\n1,Bq\n2,mBq\n3,\n":                      {"line 4", "unit is missing"},
		"station,Cs-137,I-131\nA,1,2\n":                      {"FILE:COLUMN", `"I-131"`},
		"1,5\n2,25\n":                                        {"decimal comma"},
		"start (CET),value\n2024-02-01,1\n":                  {"local time", "UTC+1"},
		"station,value\n":                                    {"no rows"},
		"a,value\n1,1\nnew filter type\n2,2\n":               {"line 3", "not a row"},
		"x\ny\n2020 04 13 0000 0300 48 16 1 A\n2020 04 13 0": {"line 4", "cut short"},
	} {
		path := save(t, content)
		_, err := format.ReadMeasurements(t.Context(), path)
		checkError(t, err, append(parts, path)...)
	}
}

func TestMatricesOfText(t *testing.T) {
	for _, content := range []string{
		"1.5,0,3\n4,-5,6e-7", "1.5\t0\t3\t\n4\t-5\t6e-7\t\n", " 1.5D+00  0.\t3\n 4 -5 6.0-007\n", "1,5;0;3\n4;-5;6E-7\n", "1,5 0 3\n4 -5 6e-7\n",
		"# at the station\n1.5 0 3\n4 -5 6e-7\n", "a,error,dose 3\n1.5,0,3\n4,-5,6e-7\n", "0,1,2\n1.5,0,3\n4,-5,6e-7\n", ",0,1,2\n0,1.5,0,3\n1,4,-5,6e-7\n",
		"\"\",\"V1\",\"V2\",\"V3\"\n\"1\",1.5,0,3\n\"2\",4,-5,6e-7\n", "x,y,z\n1.5,0,3\n4,-5,6e-7\n", "Run 3,,\n\n1.5,0,3\n,,\n4,-5,6e-7\n",
		"lon,lat,a,b,c\n1,2,1.5,0,3\n1,2,4,-5,6e-7\n", "a,b,c,y,sigma\n1.5,0,3,1,1\n4,-5,6e-7,2,1\n",
		"station,start,a,b,c,value\nA,2020-04-01,1.5,0,3,1\nB,2020-04-01,4,-5,6e-7,2\n", "30584.708,30584.750,30584.792,\n1.5,0,3,1\n4,-5,6e-7,2\n",
	} {
		t.Run("", func(t *testing.T) {
			t.Log(content)
			checkArray(t, save(t, content), []int{2, 3}, []float64{1.5, 0, 3, 4, -5, 6e-7})
		})
	}
	for content, part := range map[string]string{"1,2,3\n4,x,6\n7,8,9\n": "line 2, column 2", "1,2x,3\n4,5,6\n7,8,9\n": "line 1, column 2",
		"a,b\n1,****\n2,****\n": "line 2, column 2 (b)", "1,2,3\n4,5,6\n7,8": "line 3 has 2 cells", "1,0\n0,1\n1,1\n2\n": "decimal comma"} {
		_, err := format.ReadArray(t.Context(), save(t, content))
		checkError(t, err, part)
	}
}

func randomText(rows, cols int, spell func(float64) string) ([]float64, string) {
	rng := rand.New(rand.NewPCG(1, 2))
	values := make([]float64, rows*cols)
	var text strings.Builder
	for i := range values {
		if rng.IntN(3) > 0 {
			values[i] = rng.NormFloat64() * math.Pow(10, float64(rng.IntN(30)-20))
		}
		text.WriteString(spell(values[i]))
		text.WriteByte(",\n"[(i%cols+1)/cols])
	}
	return values, text.String()
}

func TestLargeTextIsExactOnAnyNumberOfThreads(t *testing.T) {
	want, text := randomText(3000, 30, func(v float64) string { return strconv.FormatFloat(v, 'g', -1, 64) })
	path := save(t, "# title\n"+strings.Replace(text, "\n0,", "\n\n\"0\",", 40))
	broken := save(t, text+strings.Repeat("0,", 29)+"?!\n")
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, threads := range []int{1, 5} {
		runtime.GOMAXPROCS(threads)
		if array, err := format.ReadArray(t.Context(), path); err != nil || !slices.Equal(array.Data, want) {
			t.Errorf("%d threads read other numbers, or fail: %v", threads, err)
		}
		_, err := format.ReadArray(t.Context(), broken)
		checkError(t, err, "line 3001, column 30")
	}
}

func BenchmarkText(b *testing.B) {
	for _, layout := range []string{"%.18e", "%.6e", "%.6g", "%.4f"} {
		b.Run(layout, func(b *testing.B) {
			_, text := randomText(10_000, 100, func(v float64) string { return fmt.Sprintf(layout, v) })
			path := save(b, text)
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if _, err := format.ReadArray(b.Context(), path); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkMeasurements(b *testing.B) {
	var text strings.Builder
	text.WriteString("station,lon,lat,start,end,value\n")
	for i := range 4032 {
		fmt.Fprintf(&text, "S%03d,15.%04d,49.%04d,%s,%s,%v\n", i/12, i/12, i/12, april(1, i%12).Format(time.RFC3339), april(1, i%12+1).Format(time.RFC3339), math.Sqrt(float64(i)))
	}
	path := save(b, text.String())
	b.ReportAllocs()
	for b.Loop() {
		if _, err := format.ReadMeasurements(b.Context(), path); err != nil {
			b.Fatal(err)
		}
	}
}
