package situation

import (
	"context"
	"os"
	"slices"
	"testing"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/bayes"
	"github.com/retrodict/retrodict/internal/ablation"
	"github.com/retrodict/retrodict/release"
)

// brief stops the default early. Its figures are then a little noisier, and the test several times as quick.
type brief struct{ bayes.Auto }

func (b brief) Estimate(ctx context.Context, p *retrodict.Problem, settings retrodict.Settings) (*retrodict.Result, error) {
	settings.MaxIterations = 1600
	return b.Auto.Estimate(ctx, p, settings)
}

func scoreOf(ctx context.Context, t *testing.T, s Situation) Score {
	score, err := s.Score(ctx, 1, 12, func(*release.Case) retrodict.Method { return brief{} })
	if err != nil {
		t.Fatal(err)
	}
	return score
}

// In each situation the default's intervals hold without being wide, and it does clearly worse without the parts that it needs there.
func TestCalibration(t *testing.T) {
	situations := Simulated()
	if folder := os.Getenv("RETRODICT_DATA"); folder != "" {
		situations = append(situations, Public(folder)...)
	}
	for _, s := range situations {
		t.Run(s.Name, func(t *testing.T) {
			with := scoreOf(t.Context(), t, s)
			// Nine in ten fall under two in three once in a hundred draws of twelve.
			if with.Held < 0.66 || with.Width > 4 || with.Total > 0.35 {
				t.Errorf("the score is %+v", with)
			}
			for _, need := range Needs() {
				if need.Situation != s.Name {
					continue
				}
				without := scoreOf(ablation.Without(t.Context(), need.Part), t, s)
				if without.Profile < 1.2*with.Profile && without.Held > with.Held-0.15 && without.StepsHeld > with.StepsHeld-0.04 {
					t.Errorf("without the %s it scores %+v, and with it %+v", need.Part, without, with)
				}
			}
		})
	}
}

func TestEveryPartIsNeededSomewhere(t *testing.T) {
	for _, part := range ablation.Parts() {
		if !slices.ContainsFunc(Needs(), func(need Need) bool { return need.Part == part }) {
			t.Errorf("no situation needs the %s", part)
		}
	}
}
