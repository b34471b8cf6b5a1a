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
	analysis, err := release.Analyse(ctx, c, nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, total := range analysis.Totals {
		fmt.Printf("%s was released from %s\n", total.Name, c.PeriodName(*total.Period))
	}
	// Output:
	// Cs-137 was released from 2020-04-01 06:00 to 12:00 UTC
	// I-131 was released from 2020-04-01 06:00 to 12:00 UTC
	// Xe-133 was released from 2020-04-01 06:00 to 12:00 UTC
}
