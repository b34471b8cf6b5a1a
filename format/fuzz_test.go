package format

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/netcdf"
	"github.com/retrodict/retrodict/format/picture"
)

// exercise reads all that a file holds. Whatever is read without an error must be consistent.
func exercise(t *testing.T, data []byte) {
	if kind, isPicture := picture.Sniff(data); isPicture && kind != picture.TIFF || netcdf.Recognise(data) || bytes.HasPrefix(data, []byte("MATLAB 7")) {
		return // those parsers are not this package's
	}
	f := &File{Path: "file", bytes: io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))}
	if f.detect(t.Context(), f.bytes) != nil {
		return
	}
	defer f.Close()
	for _, v := range f.Variables() {
		array, err := f.Array(t.Context(), v.Name)
		if err != nil {
			continue
		}
		if count, _ := dataset.Count(array.Shape); array.Stored == nil && len(array.Data)+len(array.Words) != count {
			t.Fatalf("%s of shape %v has %d entries", v.Name, array.Shape, len(array.Data)+len(array.Words))
		}
		_, _ = array.Matrix()
	}
	if m, err := f.Measurements(t.Context(), ""); err == nil {
		if err := m.Check(len(m.Value)); err != nil || len(m.Value) == 0 {
			t.Fatalf("%d readings: %v", len(m.Value), err)
		}
	}
	if run, err := f.Run(t.Context()); err == nil {
		for layer := range run.Tops {
			_, _ = run.Field(t.Context(), len(run.Releases)-1, len(run.Periods)-1, layer, []int{run.Lon.Count*run.Lat.Count - 1})
		}
	}
}

func seed(f *testing.F, name string) []byte {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		f.Fatal(err)
	}
	return data
}

func fuzzFiles(f *testing.F, names ...string) {
	for _, name := range names {
		f.Add(seed(f, name))
	}
	f.Fuzz(exercise)
}

func FuzzNPY(f *testing.F) { fuzzFiles(f, "plain.npy", "fortran.npy") }

func FuzzMAT(f *testing.F) { fuzzFiles(f, "v5.mat", "v7.mat") }

func FuzzCdump(f *testing.F) { fuzzFiles(f, "cdump") }

func FuzzMatrixMarket(f *testing.F) {
	fuzzFiles(f, "array.mtx", "coordinate.mtx", "symmetric.mtx", "skew.mtx")
}

func FuzzText(f *testing.F) {
	for _, text := range []string{
		"title\nstation;lon;lat;date;from;to;value;sigma (%);limit\n;deg;deg;;;;Bq/m3;;\nA;1,5;2°N;13.04.2020;00:00;03:00;<0,3;5;1\nTotal;;;;;;1;;\n",
		"sep=,\n,0,1,2\n0,1.5,\"0\",3\n1,4,-5,6e-7\n", "# a b\n1.0D-06 1.2-105\n2 3\n", "30584.708,30584.750,\n1,2,3\n", "1,2,3",
		"start (UTC+2)\tduration (h)\tflag\tvalue\tunit\n2020040100\t3\t<\t1\tBq\n", "a\nb\n2020 04 13 0000 0300 48.2 16.37 <1 Wien\n",
	} {
		f.Add([]byte(text))
	}
	fuzzFiles(f, "savetxt.txt.gz")
}

func FuzzEURDEP(f *testing.F) {
	f.Add([]byte(`\BEGIN_EURDEP;\BEGIN_LOCALITY;\FIELD_LIST LOCALITY_CODE,LONGITUDE,LATITUDE;\A,E1.5,N50;\END_LOCALITY;
\BEGIN_RADIOLOGICAL;\FIELD_LIST LOCALITY_CODE,VALUE,BEGIN,END,VALUE_CONSTRAINT;\BEGIN_DEFAULT;\UNIT NSV/H;\END_DEFAULT;
\A,50,2020-04-01T00:00Z,2020-04-01T01:00Z,"<";\END_RADIOLOGICAL;\END_EURDEP;`))
	f.Fuzz(exercise)
}

func FuzzDATEM(f *testing.F) {
	f.Add([]byte("a\nb\n2021 03 20 0000 0300-33.87 -180.63123456.7STATION1 10\n2021 03 20 0000 0300 40.381-80.631 >5.0A 800\n"))
	f.Fuzz(exercise)
}

func FuzzTIFFStack(f *testing.F) {
	var file bytes.Buffer
	page := dataset.NewPicture(3, 2, 1, dataset.Depth16)
	page.Metadata.EXIF = []byte("II*\x00\x08\x00\x00\x00\x01\x00\x0e\x01\x02\x00\x12\x00\x00\x00\x1a\x00\x00\x00\x00\x00\x00\x00ImageJ=1\nimages=2\x00")
	if err := picture.Encode(&file, picture.TIFF, page); err != nil {
		f.Fatal(err)
	}
	f.Add(append(file.Bytes(), make([]byte, 12)...))
	f.Fuzz(exercise)
}

// archive packs members that are separated by "\x00\x00\x00|", each with its name on its first line.
// Fuzzing them before they are packed gets past the archive's checksums.
func archive(members []byte) []byte {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for member := range bytes.SplitSeq(members, []byte("\x00\x00\x00|")) {
		name, content, _ := bytes.Cut(member, []byte("\n"))
		if file, err := w.CreateHeader(&zip.FileHeader{Name: string(name)}); err == nil {
			_, _ = file.Write(content)
		}
	}
	w.Close()
	return packed.Bytes()
}

func FuzzNPZ(f *testing.F) {
	for _, name := range []string{"csr.npz", "coo.npz", "dia.npz", "problem.npz"} {
		data := seed(f, name)
		packed, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			f.Fatal(err)
		}
		var members [][]byte
		for _, file := range packed.File {
			content, _ := file.Open()
			data, _ := io.ReadAll(content)
			members = append(members, append([]byte(file.Name+"\n"), data...))
		}
		f.Add(bytes.Join(members, []byte("\x00\x00\x00|")))
	}
	f.Fuzz(func(t *testing.T, members []byte) { exercise(t, archive(members)) })
}

func FuzzXLSX(f *testing.F) {
	const parts = "xl/workbook.xml\n<sheet name='S' id='1'/>\x00\x00\x00|xl/_rels/workbook.xml.rels\n<R Id='1' Target='s'/><R Type='x/sharedStrings' Target='/t'/>" +
		"<R Type='x/styles' Target='/u'/>\x00\x00\x00|u\n<numFmts><numFmt numFmtId='164' formatCode='[h]:mm'/></numFmts><cellXfs><xf numFmtId='9'/><xf numFmtId='164'/></cellXfs>" +
		"\x00\x00\x00|t\n<si><t>value</t></si>\x00\x00\x00|xl/s\n"
	f.Add(`<row r="2"><c r="B2" t="s"><v>0</v></c><c><is><t>start</t></is></c><c><v>time</v></c></row><row><c r="B3"><f>1</f><v>1</v></c><c><v>43922</v></c><c s="1"><v>0.5</v></c></row>`)
	f.Fuzz(func(t *testing.T, sheet string) { exercise(t, archive([]byte(parts+sheet))) })
}
