package retrodict_test

import (
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
)

func TestUnknownsOrderAForest(t *testing.T) {
	p := &retrodict.Problem{
		M: mat.NewDense(1, 8, nil), Species: []string{"a", "b", "c", "d"}, Interleaved: true,
		Ratios: []retrodict.Ratio{ratio("a", "b"), {Numerator: "b", Denominator: "d", Low: 5, High: 3}},
	}
	u := p.Unknowns()
	want := []retrodict.SpeciesLink{{Child: 1, Parent: 3, Low: 3, High: 5, Ratio: 1}, {Child: 0, Parent: 1, Low: 1, High: 2}}
	if !slices.Equal(u.Links, want) || !slices.Equal(u.Families(), []int{3, 3, 2, 3}) || u.Series()[2].Index(1) != 6 {
		t.Errorf("got %+v with families %v", u, u.Families())
	}
}

func TestUnknownsWithTimeInTheMiddle(t *testing.T) {
	p := &retrodict.Problem{M: mat.NewDense(1, 24, nil), Species: []string{"a", "b"}, Axes: []dataset.Dimension{{Name: "time"}, {Name: "height", Size: 3}}}
	u, x := p.Unknowns(), make([]float64, 24)
	for j := range x {
		x[j] = float64(j)
	}
	if got := u.Shape(); !slices.Equal(got, []int{2, 4, 3}) {
		t.Fatalf("the shape is %v", got)
	}
	if got := u.Series()[4]; got != (retrodict.Series{Species: 1, Height: 1, First: 13, Stride: 3, Steps: 4}) {
		t.Errorf("the fifth series is %+v", got)
	}
	if got := u.Profile(x, 1); !slices.Equal(got, []float64{39, 48, 57, 66}) {
		t.Errorf("the profile is %v", got)
	}
	if got := u.Sum(x, "height", "site", "species"); !slices.Equal(got, []float64{18, 66, 22, 70, 26, 74}) {
		t.Errorf("the sums by height and species are %v", got)
	}
	if got := u.Columns("time", 1); !slices.Equal(got, []int{3, 4, 5, 15, 16, 17}) || len(u.Columns("site", 0)) != 24 {
		t.Errorf("the second step has the columns %v", got)
	}
}

func TestBadAxes(t *testing.T) {
	type axes = []dataset.Dimension
	for want, given := range map[string]axes{
		`unknown axis "depth"`:       {{Name: "depth"}},
		"time is named twice":        {{Name: "time", Size: 2}, {Name: "time"}},
		"only one size":              {{Name: "height"}, {Name: "time"}},
		"2 × 5 = 10 unknowns":        {{Name: "height", Size: 2}, {Name: "time", Size: 5}},
		"not a multiple of 5":        {{Name: "height", Size: 5}, {Name: "time"}},
		"more unknowns than":         {{Name: "height", Size: 1 << 32}, {Name: "site", Size: 1 << 32}, {Name: "time"}},
		"must be at least 1":         {{Name: "height", Size: -3}, {Name: "time", Size: -4}},
		"lat and lon, or y and x":    {{Name: "lat", Size: 3}, {Name: "x"}},
		"labels or coordinates":      {{Name: "height", Size: 3, Values: []float64{1}}, {Name: "time"}},
		`species "a" is named twice`: {{Name: "species", Labels: []string{"a", "a"}}, {Name: "time"}},
	} {
		p := &retrodict.Problem{M: mat.NewDense(1, 12, nil), Y: []float64{1}, Axes: given}
		if err := p.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
