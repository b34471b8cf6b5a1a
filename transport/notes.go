package transport

import (
	"fmt"
	"slices"
	"strings"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/match"
)

type notes []retrodict.Warning

func (n *notes) add(code, format string, args ...any) {
	*n = append(*n, retrodict.Warningf(code, format, args...))
}

func (n *notes) addOnce(code, format string, args ...any) {
	if !slices.ContainsFunc(*n, func(w retrodict.Warning) bool { return w.Code == code }) {
		n.add(code, format, args...)
	}
}

// addFrom passes on what the reader of the measurements had to say.
func (n *notes) addFrom(at *dataset.Measurements) {
	for _, message := range at.Warnings {
		n.add("records_left_out", "%s", message)
	}
}

// A reason is why a reading gets no row.
type reason struct{ code, text string }

var (
	noPlaceOrTime = reason{"no_place_or_time", "without a place or a time"}
	otherKind     = reason{"other_kind", "of another kind than air, ground and dose"}
	otherSpecies  = reason{"other_species", "of other species"}
)

// keptRows returns the readings that have no reason to be left out, and notes the others.
func (n *notes) keptRows(at *dataset.Measurements, dropped []reason) (rows []int, err error) {
	var order []reason
	byReason := map[reason][]int{}
	for i, why := range dropped {
		if why == (reason{}) {
			rows = append(rows, i)
		} else if byReason[why] = append(byReason[why], i); len(byReason[why]) == 1 {
			order = append(order, why)
		}
	}
	slices.SortFunc(order, func(a, b reason) int { return strings.Compare(a.code, b.code) })
	var causes []string
	for _, why := range order {
		causes = append(causes, fmt.Sprint(len(byReason[why]), " are ", why.text))
		n.add(why.code, "%d of %d readings left out, %s: %s", len(byReason[why]), len(dropped), why.text, listReadings(at, byReason[why]))
	}
	if rows == nil {
		return nil, fmt.Errorf("the runs cover none of the readings (%s), such as %s; check that runs and measurements belong together", strings.Join(causes, "; "), match.Label(at, 0))
	}
	return rows, nil
}

func listReadings(at *dataset.Measurements, rows []int) string {
	return english.Some(len(rows), func(k int) string { return match.Label(at, rows[k]) })
}
