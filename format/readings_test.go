package format_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/charmap"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format"
)

func readingsAt(t *testing.T, spec string) *dataset.Measurements {
	t.Helper()
	m, err := format.ReadMeasurements(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestKindsAndHeights(t *testing.T) {
	path := save(t, "Kind,Nuclide,Value,Unit,Height (ft)\nAir concentration,Cs-137,1,Bq/m3,100\nair,137Cs,2,Bq m⁻³,\nDeposition,Cs-137,3,kBq/m2,0\n"+
		"Dose rate,,4,nSv/h,0\nair,cs137,,,0\n,,5,NSV/H,0\n")
	air, dose := dataset.Kind{Medium: dataset.Air, Species: "Cs-137", Unit: "Bq/m3"}, dataset.Kind{Medium: dataset.Dose, Unit: "nSv/h"}
	want := []dataset.Kind{air, air, {Medium: dataset.Deposit, Species: "Cs-137", Unit: "kBq/m2"}, dose, air, dose}
	if m := readingsAt(t, path); !slices.Equal(m.Kind, want) || m.Unit != "" || !same(m.Height[:2], []float64{30.48, math.NaN()}) || !math.IsNaN(m.Value[4]) {
		t.Errorf("got %+v", m)
	}
	if m, err := format.ReadSchedule(t.Context(), save(t, "station,value (ppb),height (m a.s.l.)\nA,1,300\n")); err != nil || m.Unit != "ppb" || m.Height != nil {
		t.Errorf("got %+v, %v", m, err)
	}
}

func TestBoundsWhereverTheyAreMarked(t *testing.T) {
	for _, content := range []string{
		"value\n1\n<2\n>3\n", "value\n1\n≤ 2\n>= 3\n", "station value\nA 1\nB < 2\nC > 3\n", "sign,value\n,1\n<,2\n>,3\n", "value,Rel.,temperature\n1,=,5\n2,<,5\n3,>,5\n",
		"station,value,remark\nA,1,<5 m from the road\nB,2,<LOD\nC,3,>\n", "value,below,saturated\n1,no,0\n2,yes,0\n3,no,1\n", "value,MDA\n1,\n,<2\n>3,\n",
		"value,op\n" + strings.Repeat("1,\n", 100) + "2,<\n3,>\n", "a\nb\n2020 04 13 0000 0300 48.2 16.4 1 A\n2020 04 13 0000 0300 48.2 16.4 <2 A\n2020 04 13 0000 0300 48.2 16.4 >3 A\n",
	} {
		m := readingsAt(t, save(t, content))
		last := len(m.Value) - 1
		if !same(m.Value[last-2:], []float64{1, 0, 3}) || m.Side(last-2) != 0 || m.Side(last-1) != 1 || m.Side(last) != -1 || !same(m.Limit[last-1:], []float64{2, 3}) {
			t.Errorf("%q gives %+v", content, m)
		}
	}
	path := save(t, "station,a,Cs,b,I\nA,,1,<,2\nB,,3,,4\n")
	if caesium, iodine := readingsAt(t, path+":Cs"), readingsAt(t, path+":I"); caesium.HasBounds() || iodine.Side(0) != 1 {
		t.Errorf("got %+v and %+v", caesium, iodine)
	}
}

func TestOnlyTheSamplesOwnDatesCount(t *testing.T) {
	const taken, later = "2020-04-01 03:00", "2020-04-02 03:00"
	for header, end := range map[string]time.Time{
		"Captured Time,Uploaded Time": april(1, 3), "start,analysis end": april(1, 3), "Measurement date,DB time": april(1, 3), "time,created_at": april(1, 3),
		"t1,t2": april(2, 3), "Beginn,Ende": april(2, 3), "sampleStartUtc,sampleEndUtc": april(2, 3),
	} {
		if m := readingsAt(t, save(t, header+",value\n"+taken+","+later+",1\n")); m.Start == nil || !m.Start[0].Equal(april(1, 3)) || !m.End[0].Equal(end) {
			t.Errorf("%q gives %v to %v", header, m.Start, m.End)
		}
	}
	_, err := format.ReadMeasurements(t.Context(), save(t, "eins,zwei,value\n"+taken+","+later+",1\n"))
	checkError(t, err, "eins", "zwei", "start")
}

func TestCodePagesKeepNamesApart(t *testing.T) {
	for page, names := range map[*charmap.Charmap]string{charmap.Windows1250: "Řež Čež Ťež Šež", charmap.Windows1251: "Омск Орск", charmap.Windows1252: "Zürich Zärich"} {
		content, _ := page.NewEncoder().String("station;value\n" + strings.ReplaceAll(names+" ", " ", ";1,5\n"))
		if _, count := readingsAt(t, save(t, content)).Places(len(strings.Fields(names))); count != len(strings.Fields(names)) {
			t.Errorf("%s are %d stations", names, count)
		}
	}
}

func TestNumberFormatsCarryMeaning(t *testing.T) {
	for _, formats := range [][2]any{{9, 20}, {10, 46}, {"0.0%;[Red]-0.0%", "[h]:mm"}, {"0 %", "hh:mm:ss;@"}} {
		book := excelize.NewFile()
		err := errors.Join(book.SetSheetRow("Sheet1", "A1", &[]any{"taken", "duration (h)", "value", "sigma", "limit"}),
			book.SetSheetRow("Sheet1", "A2", &[]any{april(1, 3), 0.125, 200, 0.05, 0.5}), book.SetSheetRow("Sheet1", "A3", &[]any{april(1, 6), 2, 0.3}))
		for cell, code := range map[string]any{"D2": formats[0], "B2": formats[1], "C3": `"<"0.0`, "C2": `0.0 "days"`, "E2": "0.00E+00"} {
			style := &excelize.Style{}
			if custom, ok := code.(string); ok {
				style.CustomNumFmt = &custom
			} else {
				style.NumFmt = code.(int)
			}
			id, styleErr := book.NewStyle(style)
			err = errors.Join(err, styleErr, book.SetCellStyle("Sheet1", cell, cell, id))
		}
		var file bytes.Buffer
		if err := errors.Join(err, book.Write(&file)); err != nil {
			t.Fatal(err)
		}
		m := readingsAt(t, save(t, file.Bytes()))
		if !same(m.Value, []float64{200, 0}) || !same(m.Sigma, []float64{10, 0}) || !same(m.Limit, []float64{0.5, 0.3}) || !slices.Equal(m.End, []time.Time{april(1, 6), april(1, 8)}) {
			t.Errorf("%v gives %+v", formats, m)
		}
	}
}

func TestWorkbookOutsideItsUsualFolder(t *testing.T) {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, content := range map[string]string{
		"[Content_Types].xml": "<Types/>", "_rels/.rels": `<Relationship Id="1" Type="a/officeDocument" Target="book.xml"/>`,
		"book.xml": `<sheet name="S" r:id="1"/>`, "_rels/book.xml.rels": `<Relationship Id="1" Type="a/worksheet" Target="data/one.xml"/>`,
		`data\one.xml`: `<row><c t="inlineStr"><v>12</v><is><t>12</t></is></c></row><row><c t="inlineStr"><is><r><t>3</t></r><r><t>4</t></r></is></c></row>`,
	} {
		member, _ := archive.Create(name)
		_, _ = member.Write([]byte(content))
	}
	archive.Close()
	checkArray(t, save(t, file.Bytes()), []int{2, 1}, []float64{12, 34})
}

func TestDATEMFieldsMayTouch(t *testing.T) {
	for line, want := range map[string][4]float64{
		"2021 03 20 0000 0300 40.38  -80.63123456.7  306":     {3, 40.38, -80.63, 123456.7},
		"2021 03 20 0000 0300-33.87  151.21    12.5     306":  {3, -33.87, 151.21, 12.5},
		"2021 03 20 000016800 40.38  -80.63    12.5  306":     {168, 40.38, -80.63, 12.5},
		"2021 03 20 0000 0300 40.381-180.631123456.7 306":     {3, 40.381, -180.631, 123456.7},
		"2021 03 20 0000 0300 40.38  -80.63    12.55 306":     {3, 40.38, -80.63, 12.55},
		"2021 03 20 0000 0300 40.38  -80.6312   1.5e+03 306 ": {3, 40.38, -80.6312, 1500},
	} {
		m := readingsAt(t, save(t, "title\nnames\n"+line+"\n"))
		if got := [4]float64{m.End[0].Sub(m.Start[0]).Hours(), m.Lat[0], m.Lon[0], m.Value[0]}; got != want || m.Station[0] != "306" {
			t.Errorf("%q gives %v at %q", line, got, m.Station)
		}
	}
	for last, want := range map[string][]float64{"": {800}, "height": {800}, "quality": nil} {
		m := readingsAt(t, save(t, "title\nyear mn dy shr dur lat lon conc stn "+last+"\n2021 03 20 0000 0100 51.00 11.00 5.0 2 800\n"))
		if !same(m.Height, want) {
			t.Errorf("under %q the heights are %v", last, m.Height)
		}
	}
}

func TestEURDEP(t *testing.T) {
	const message = `\BEGIN_EURDEP;
\BEGIN_HEADER;\ORIGINATOR A network, somewhere;\END_HEADER;
\BEGIN_LOCALITY;
\FIELD_LIST LOCALITY_CODE,LOCALITY_NAME,LONGITUDE,LATITUDE,HEIGHT_ABOVE_LAND;
\XX01, "Port; north, east", W004.5000, N48.4000, 2;
\END_LOCALITY;
\BEGIN_RADIOLOGICAL;
\FIELD_LIST LOCALITY_CODE, VALUE, BEGIN, END, VALUE_CONSTRAINT;
\BEGIN_DEFAULT;\SAMPLE_TYPE A5;\NUCLIDE T-GAMMA;\UNIT NSV/H;\END_DEFAULT;
\XX01,4.70E+01,2020-04-01T00:00Z,2020-04-01T03:00Z,-;
\XX01,4.80E+01,2020-04-01T23:00Z,2020-04-01T00:00Z,-;
\BEGIN_DEFAULT;\SAMPLE_TYPE A11;\NUCLIDE I-131;\UNIT BQ/M3;\END_DEFAULT;
\XX01,3.0E-01,2020-04-01T00:00Z,2020-04-02T00:00Z,<;
\END_RADIOLOGICAL;
\BEGIN_METEO;\FIELD_LIST LOCALITY_CODE,VALUE;\XX01,1013;\END_METEO;
\END_EURDEP;
`
	m := readingsAt(t, save(t, message+strings.Replace(message, "4.70", "5.00", 1)))
	kinds := []dataset.Kind{{Medium: dataset.Dose, Unit: "NSV/H"}, {Medium: dataset.Air, Species: "I-131", Unit: "BQ/M3"}}
	if !same(m.Value, []float64{50, 0}) || m.Limit[1] != 0.3 || !slices.Equal(m.Kind, kinds) || m.Lon[0] != -4.5 || m.Lat[1] != 48.4 || m.Height[0] != 2 ||
		m.Station[0] != "XX01" || !m.End[0].Equal(april(1, 3)) || len(m.Warnings) != 1 || !strings.Contains(m.Warnings[0], "line 11") {
		t.Errorf("got %+v", m)
	}
	_, err := format.ReadMeasurements(t.Context(), save(t, message[:len(message)-20]))
	checkError(t, err, "cut short")
}

func TestScheduleNeedsNoNumbers(t *testing.T) {
	m, err := format.ReadSchedule(t.Context(), save(t, "Filters\nstation,start,end\nA,2020-04-01T02:00Z,2020-04-01T04:00Z\n"))
	if err != nil || !slices.Equal(m.Station, []string{"A"}) || !m.End[0].Equal(april(1, 4)) {
		t.Errorf("got %+v, %v", m, err)
	}
}
