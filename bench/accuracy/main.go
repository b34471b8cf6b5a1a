// Command accuracy scores the default method, and those that a user could pick instead, on releases whose truth is known.
// With RETRODICT_DATA set to the folder of public data sets, it also uses real transport errors.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/bayes"
	"github.com/retrodict/retrodict/penalty"
	"github.com/retrodict/retrodict/release"
)

func main() {
	seed := flag.Uint64("seed", 1, "seed of the releases")
	only := flag.String("methods", "auto,tikhonov,lasso,published", "methods to score")
	flag.Parse()
	ctx := context.Background()
	sets := []set{{"mixtures", 36, mixture}, {"one tracer", 30, tracer}, {"fine steps", 30, fine}}
	if folder := os.Getenv("RETRODICT_DATA"); folder != "" {
		sets = append(sets, set{"shifted Ru-106", 30, shiftedRuthenium(folder)}, set{"ETEX", 1, etex(folder)})
	}
	fmt.Println("| Releases | Method | Profile error | Error of totals | Coverage | Upper/lower | Not converged |\n|---|---|---|---|---|---|---|")
	for _, set := range sets {
		scores := map[string]*score{}
		for index := range set.count {
			c, err := set.build(ctx, *seed, index)
			if err != nil {
				log.Fatal(err)
			}
			for name := range strings.SplitSeq(*only, ",") {
				if scores[name] == nil {
					scores[name] = new(score)
				}
				if err := scores[name].add(ctx, c, method(name, c)); err != nil {
					log.Fatal(err)
				}
			}
		}
		for name := range strings.SplitSeq(*only, ",") {
			fmt.Printf("| %s | %s | %s |\n", set.name, name, scores[name])
		}
	}
}

func method(name string, c *release.Case) retrodict.Method {
	switch {
	case name == "auto":
		return bayes.Auto{}
	case name == "tikhonov":
		return penalty.Tikhonov{}
	case name == "lasso":
		return penalty.Lasso{}
	case name != "published":
		log.Fatalf("there is no method %q", name)
	case len(c.Ratios) > 0:
		return bayes.LSAPCi{}
	}
	return bayes.LSAPC{}
}

type score struct {
	profile, total, covered, width []float64
	unconverged                    int
}

func (s *score) add(ctx context.Context, c *release.Case, method retrodict.Method) error {
	a, err := release.Analyse(ctx, c, &release.Options{Method: method})
	if errors.Is(err, retrodict.ErrNotConverged) {
		s.unconverged++
	} else if err != nil {
		return err
	}
	s.profile = append(s.profile, a.Score.Normalised)
	for _, total := range a.Totals {
		s.total = append(s.total, math.Abs(math.Log(min(max(total.Estimate/total.Truth, 0.01), 100))))
		if a.Result.Posterior == nil {
			continue
		}
		s.covered, s.width = append(s.covered, 0), append(s.width, total.Upper/total.Lower)
		if total.Holds(total.Truth) {
			s.covered[len(s.covered)-1] = 1
		}
	}
	return nil
}

func (s *score) String() string {
	intervals := " | "
	if len(s.covered) > 0 {
		intervals = fmt.Sprintf("%.0f%% | %.2f", 100*stat.Mean(s.covered, nil), slices.Sorted(slices.Values(s.width))[len(s.width)/2])
	}
	return fmt.Sprintf("%.4f | %.3f | %s | %d", stat.GeometricMean(s.profile, nil), stat.Mean(s.total, nil), intervals, s.unconverged)
}
