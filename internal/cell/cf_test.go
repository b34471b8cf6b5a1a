package cell_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/cell"
)

func TestCFTimes(t *testing.T) {
	want := time.Date(2021, 3, 20, 6, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		units, calendar string
		number          float64
	}{
		{"milliseconds since 1970-01-01", "", 1616220000000},
		{"nanoseconds since 1970-01-01T00:00:00Z", "proleptic_gregorian", 1616220000e9},
		{"hours since 1800-01-01 00:00:0.0", "standard", 1939134},
		{"hours since 1-1-1 00:00:0.0", "gregorian", 17708886},
		{"hours since 0001-01-01", "proleptic_gregorian", 17708838},
		{"Days Since 2021-3-20 0:0", "", 0.25},
		{"seconds since 2021-03-20 00:00:00 0:00", "", 21600},
		{"min after 2021-03-19 23:30:00.5 -6:00", "", 30 - 0.5/60},
		{"h since 2021-03-20T05:30+0530", "", 6},
		{"weeks since 2021-03-13 06", "", 1},
		{"s since 20210320T060000", "", 0},
	} {
		if got, err := cell.FromCF([]float64{c.number}, c.units, c.calendar); err != nil || !got[0].Equal(want) {
			t.Errorf("%+v gives %v, %v", c, got, err)
		}
	}
	for _, c := range [][3]string{{"months since 2021-01-01", "", "months"}, {"days since 2021-01-01", "noleap", "noleap"},
		{"days since launch", "", "launch"}, {"hours since 2021-01-01 00:00 CET", "", "CET"}, {"day as %Y%m%d.%f", "", "%Y"}} {
		if _, err := cell.FromCF([]float64{1}, c[0], c[1]); !errors.Is(err, dataset.ErrUnsupported) || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q gives %v", c, err)
		}
	}
}

func TestNumbersWithoutUnits(t *testing.T) {
	want := time.Date(2021, 3, 20, 6, 0, 0, 0, time.UTC)
	for _, number := range []float64{2021032006, 202103200600, 1616220000, 1616220000e3, 1616220000e6, 1616220000e9} {
		if got, undated := cell.FromNumbers([]float64{number}); undated || !got[0].Equal(want) {
			t.Errorf("%.0f gives %v", number, got)
		}
	}
}

func TestSpellingsShareAKey(t *testing.T) {
	check := func(key func(string) string, groups ...string) {
		seen := map[string]bool{}
		for _, group := range groups {
			spellings := strings.Split(group, "|")
			for _, s := range spellings {
				if key(s) != key(spellings[0]) || seen[key(s)] {
					t.Errorf("%q has the key %q", s, key(s))
				}
			}
			seen[key(spellings[0])] = true
		}
	}
	check(cell.UnitKey, "Bq/m3|Bq/m³|Bq m-3|Bq m⁻³|bq.m^-3|BQ/M3|Bq·m**-3|Bq / m^3", "mBq/m3|mBq m-3", "MBq/m3", "Bq/m2", "µSv/h|μSv h-1|uSv/hr|USV/H", "nSv/h")
	check(cell.SpeciesKey, "Cs-137|cs137|137Cs|¹³⁷Cs|CS 137", "Xe-133m|133mXe", "Xe-133", "Mo-99|99Mo")
}

func FuzzUnits(f *testing.F) {
	f.Add("hours since 1-1-1 00:00:0.0 -6:00", 1.5)
	f.Add("MBq m-3", 1e18)
	f.Fuzz(func(t *testing.T, s string, number float64) {
		cell.UnitKey(s)
		cell.SpeciesKey(s)
		if times, err := cell.FromCF([]float64{number}, s, ""); err == nil && !times[0].IsZero() && (times[0].Year() < 1583 || times[0].Year() > 9999) {
			t.Fatalf("%v %q is %v", number, s, times)
		}
	})
}
