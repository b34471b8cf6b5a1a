package report

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/retrodict/retrodict/internal/jsonnum"
	"github.com/retrodict/retrodict/internal/page"
)

func TestTableAlignsFigures(t *testing.T) {
	table := page.Table{Header: []string{"name", "total", "note"}, Rows: [][]string{{"Žďár", "5", "a\x1b[2J"}, {"b", "1200.5", ""}}}
	want := "name   total  note\nŽďár       5  a\ufffd[2J\nb     1200.5\n"
	if got := tableText(table, Style{}); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestNumbersKeepEveryDigitOrAreNull(t *testing.T) {
	values := jsonnum.Numbers{0.1, 1.0 / 3, 1e-300, 6e22}
	text, err := json.Marshal(append(values, math.NaN(), math.Inf(-1)))
	var back []float64
	if err != nil || json.Unmarshal(text, &back) != nil || !slices.Equal(back[:4], values) || !strings.HasSuffix(string(text), "null,null]") {
		t.Errorf("got %s and %v", text, err)
	}
}
