package report_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/release"
	"github.com/retrodict/retrodict/report"
)

// This does what "retrodict solve" does.
func ExampleRelease() {
	ctx := context.Background()
	c, err := release.Load(ctx, release.Files{Matrix: "../examples/matrix.csv", Measurements: "../examples/measurements.csv", Digest: true})
	if err != nil {
		log.Fatal(err)
	}
	c.Ratios = []retrodict.Ratio{{Numerator: "I-131", Denominator: "Cs-137", Low: 3, High: 10}}
	analysis, err := release.Analyse(ctx, c, nil)
	if err != nil {
		log.Fatal(err)
	}
	var html strings.Builder
	if err := (report.Release{Analysis: analysis}).WriteHTML(&html); err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(analysis.Totals), "totals in", html.String()[:15])
	// Output: 2 totals in <!DOCTYPE html>
}
