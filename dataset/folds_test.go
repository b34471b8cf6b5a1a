package dataset

import (
	"slices"
	"testing"
)

func TestFoldsKeepPlacesTogetherInAnyOrder(t *testing.T) {
	y := []float64{1, 9, 0, 5, 0, 2, 0}
	named := Details{Station: []string{"a", "b", "c", "a", "d", "b", "d"}}
	placed := Details{Lon: []float64{1, 1, 2, 1, 3, 1, 3}, Lat: []float64{0, 5, 0, 0, 0, 5, 0}}
	want := []int{1, 0, 2, 1, 0, 0, 0}
	for _, d := range []Details{named, placed} {
		if fold, count := d.Folds(y, 3); count != 3 || !slices.Equal(fold, want) {
			t.Errorf("got %v in %d parts, want %v", fold, count, want)
		}
		backward := []int{6, 5, 4, 3, 2, 1, 0}
		if fold, _ := d.Select(backward).Folds(pick(y, backward), 3); !slices.Equal(fold, pick(want, backward)) {
			t.Errorf("with the rows reversed: got %v", fold)
		}
	}
	if fold, count := (Details{}).Folds(y[:2], 5); count != 2 || !slices.Equal(fold, []int{0, 1}) {
		t.Errorf("two bare readings: got %v in %d parts", fold, count)
	}
}
