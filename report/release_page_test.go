package report

import (
	"testing"

	"github.com/retrodict/retrodict/release"
)

func TestAPeriodBesideUnseenStepsIsOpen(t *testing.T) {
	r := Release{Analysis: &release.Analysis{Case: &release.Case{}}}
	r.Totals = []release.Total{{Period: &release.Period{First: 2, Last: 4}, Unseen: []int{0, 1, 6}}}
	cards := r.periodCards()
	if began, ended := cards[0].Notes, cards[1].Notes; len(began) != 1 || len(ended) != 0 {
		t.Errorf("the start has the notes %q and the end %q; only the start borders on an unseen step", began, ended)
	}
}
