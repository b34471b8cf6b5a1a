// Command accuracy scores the default method on releases whose truth is known: beside the methods that a user could pick
// instead or, with -parts, beside itself with each part of its model left out.
// With RETRODICT_DATA set to the folder of public data sets, it also uses real transport errors.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"slices"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/bayes"
	"github.com/retrodict/retrodict/internal/ablation"
	"github.com/retrodict/retrodict/internal/situation"
	"github.com/retrodict/retrodict/penalty"
	"github.com/retrodict/retrodict/release"
)

func main() {
	seed := flag.Uint64("seed", 1, "seed of the releases")
	count := flag.Int("cases", 20, "cases of each situation")
	parts := flag.Bool("parts", false, "leave out each part of the default in turn, where it matters most")
	flag.Parse()
	situations := situation.Simulated()
	if folder := os.Getenv("RETRODICT_DATA"); folder != "" {
		situations = append(situations, situation.Public(folder)...)
	}
	score := func(ctx context.Context, s situation.Situation, method func(*release.Case) retrodict.Method) situation.Score {
		score, err := s.Score(ctx, *seed, *count, method)
		if err != nil {
			log.Fatal(err)
		}
		return score
	}
	ctx, auto := context.Background(), always(bayes.Auto{})
	if *parts {
		fmt.Println("| Without | Situation | Error of the profile | Error of totals | Totals held | Steps held |\n|---|---|---|---|---|---|")
		whole := map[string]situation.Score{}
		for _, need := range situation.Needs() {
			at := slices.IndexFunc(situations, func(s situation.Situation) bool { return s.Name == need.Situation })
			if at < 0 {
				continue
			}
			if _, known := whole[need.Situation]; !known {
				whole[need.Situation] = score(ctx, situations[at], auto)
			}
			with, without := whole[need.Situation], score(ablation.Without(ctx, need.Part), situations[at], auto)
			fmt.Printf("| %s | %s | %.2f times as large | %.2f times | %s, from %s | %s, from %s |\n", need.Part, need.Situation, without.Profile/with.Profile,
				without.Total/with.Total, percent(without.Held), percent(with.Held), percent(without.StepsHeld), percent(with.StepsHeld))
		}
		return
	}
	fmt.Println("| Situation | Error of the profile | Tikhonov's | LASSO's | LS-APC's | Error of totals | The best peer's | Totals held | By LS-APC | Upper over lower | Steps held | Not converged |")
	fmt.Println("|---|---|---|---|---|---|---|---|---|---|---|---|")
	for _, s := range situations {
		ours, paper := score(ctx, s, auto), score(ctx, s, published)
		tikhonov, lasso := score(ctx, s, always(penalty.Tikhonov{})), score(ctx, s, always(penalty.Lasso{}))
		fmt.Printf("| %s | %.3f | %.3f | %.3f | %.3f | %.3f | %.3f | %s | %s | %.2f | %s | %d |\n", s.Name, ours.Profile, tikhonov.Profile, lasso.Profile, paper.Profile,
			ours.Total, min(tikhonov.Total, lasso.Total, paper.Total), percent(ours.Held), percent(paper.Held), ours.Width, percent(ours.StepsHeld), ours.Unconverged)
	}
}

func percent(share float64) string { return fmt.Sprint(math.Round(100*share), "%") }

func always(method retrodict.Method) func(*release.Case) retrodict.Method {
	return func(*release.Case) retrodict.Method { return method }
}

func published(c *release.Case) retrodict.Method {
	if len(c.Ratios) > 0 {
		return bayes.LSAPCi{}
	}
	return bayes.LSAPC{}
}
