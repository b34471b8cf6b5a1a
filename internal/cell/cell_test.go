package cell_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/retrodict/retrodict/internal/cell"
)

func TestNumber(t *testing.T) {
	for s, want := range map[string]float64{"1.0D-06": 1e-6, "1.2-105": 1.2e-105, "-.5+100": -.5e100, "+3": 3, "5.": 5, "0,5": .5, "1,5e3": 1500,
		"1 234,5": 1234.5, "1,234.5": 1234.5, "1.234.567": 1234567, "1'234": 1234, "−3": -3} {
		if got, ok := cell.Number(s); !ok || got != want {
			t.Errorf("%q gives %v, %v", s, got, ok)
		}
	}
	for _, s := range []string{"", "-", ".", "1.2.3", "1,2,3", "10-137", "1_000", "1e999", "12 34", "2020-04-01", "01.02.2020", "1d", "0x10"} {
		if got, ok := cell.Number(s); ok {
			t.Errorf("%q gives %v", s, got)
		}
	}
}

func TestPlainRoundsAsTheStandardLibraryDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		checkPlain(t.Fatalf, rapid.StringMatching(`-?\d{1,21}(\.\d{0,21})?([eE][-+]?[0-2]?\d{1,2})?`).Draw(t, "number"))
		checkPlain(t.Fatalf, rapid.StringMatching(`-?\d{1,5}(\.\d{0,6})?([eE][-+][0-3]\d)?`).Draw(t, "short number"))
	})
}

// Besides numbers as programs print them, this tries the halfway points between neighbouring floats, where rounding is hardest.
func TestLeadingIsExact(t *testing.T) {
	rng, quick := rand.New(rand.NewPCG(1, 1)), 0
	const draws = 5000
	for range draws {
		v := (rng.Float64() - .5) * math.Pow(10, float64(rng.IntN(240)-120))
		s := strconv.FormatFloat(v, 'e', rng.IntN(20)-1, 64)
		if _, length := cell.Leading(s + ",1"); length == len(s) {
			quick++
		}
		tie := new(big.Float).SetPrec(64).SetFloat64(v)
		tie.Quo(tie.Add(tie, big.NewFloat(math.Nextafter(v, 0))), big.NewFloat(2))
		for _, s := range []string{s, tie.Text('e', 18), tie.Text('e', 16), strconv.FormatUint(rng.Uint64()>>rng.IntN(64), 10), strconv.FormatFloat(rng.Float64()/1e3, 'f', rng.IntN(25), 64)} {
			checkPlain(t.Fatalf, s)
		}
	}
	if quick < draws*99/100 {
		t.Errorf("only %d of %d numbers take the quick way", quick, draws)
	}
}

func checkPlain(fail func(string, ...any), s string) {
	want, err := strconv.ParseFloat(s, 64)
	if got, ok := cell.Plain(s); ok && err == nil && math.Float64bits(got) != math.Float64bits(want) {
		fail("%q gives %v, want %v", s, got, want)
	}
}

func TestParseTime(t *testing.T) {
	want := time.Date(2020, 4, 13, 15, 30, 0, 0, time.UTC)
	for _, s := range []string{"2020-04-13T15:30Z", "2020-04-13 15:30:00.000", "2020/4/13 15:30", "202004131530", "20200413T153000Z", "13.04.2020 15:30",
		"13/04/2020 15:30", "4/13/2020 3:30 PM", "Mon, 13 Apr 2020 15:30:00 GMT", "April 13, 2020 at 3:30 p.m.", "13-Apr-20 15:30", "2020-04-13T21:00+05:30",
		"2020-04-13 17:30 UTC+2", "2020-04-13_15:30:00"} {
		if got, err := cell.ParseTime(s); err != nil || !got.Equal(want) {
			t.Errorf("%q gives %v, %v", s, got, err)
		}
	}
	for _, s := range []string{"", "01/02/2024", "25/04/20", "2020-13-01", "2020-04-13 25:00", "2020-04-13 12:00 CET", "Cs-137", "15:30"} {
		if got, err := cell.ParseTime(s); err == nil {
			t.Errorf("%q gives %v", s, got)
		}
	}
}

func FuzzCell(f *testing.F) {
	for _, s := range []string{"-1.5e-3", "1.234,5", "13 Apr 2020 3:30 pm +01", `80°37'48"W`} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		checkPlain(t.Fatalf, s)
		cell.DecimalMark(s)
		cell.Degrees(s, "EW")
		if first, err := cell.ParseTime(s); err == nil && first.Year() > 1000 && first.Year() < 9999 {
			if again, err := cell.ParseTime(cell.Stamp(first)); err != nil || !again.Equal(first) {
				t.Fatalf("%q is %v, but its stamp is %v, %v", s, first, again, err)
			}
		}
	})
}
