package release_test

import (
	"context"
	"fmt"
	"log"

	"github.com/retrodict/retrodict/release"
	"github.com/retrodict/retrodict/release/plume"
)

func ExampleAnalyse() {
	ctx := context.Background()
	c, err := release.Simulate(ctx, plume.Paper(1)) // or release.Load, for files
	if err != nil {
		log.Fatal(err)
	}
	analysis, err := release.Analyse(ctx, c, &release.Options{Level: 0.99})
	if err != nil {
		log.Fatal(err)
	}
	for _, total := range analysis.Totals {
		fmt.Printf("%s, %s: the interval holds the truth: %t\n", total.Name, c.PeriodName(*total.Period), total.Holds(total.Truth))
	}
	// Output:
	// Cs-137, 2020-04-01 06:00 to 12:00 UTC: the interval holds the truth: true
	// I-131, 2020-04-01 06:00 to 12:00 UTC: the interval holds the truth: true
	// Xe-133, 2020-04-01 06:00 to 12:00 UTC: the interval holds the truth: true
}
