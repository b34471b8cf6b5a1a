package locate

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/retrodict/retrodict/internal/parallel"
)

// effort is the size of a population: so many chains, each of which keeps the particles of so many sweeps.
type effort struct{ chains, sweeps int }

// A stage is a sample of the posterior under the likelihood raised to the power that it has reached.
type stage struct {
	reached     float64
	particles   []particle
	logEvidence float64
}

// A sampler is waste-free sequential Monte Carlo (Dau and Chopin, 2022). It raises the likelihood's power from 0 in
// stages, each of which resamples a few particles and keeps every state of a chain from each.
type sampler struct {
	*model
	hypothesis
	effort
	rng     *rand.Rand
	workers []*chain
	// stage is the latest. It has no particles if no source was found that reaches a detection.
	stage
	// logReaching is the logarithm of the prior probability that a single source reaches a detection. The evidence takes that as given.
	logReaching float64
}

func (m *model) newSampler(h hypothesis, e effort, seed, stream uint64) *sampler {
	return &sampler{stage: stage{logEvidence: math.Inf(-1)}, model: m, hypothesis: h, effort: e, rng: rand.New(rand.NewPCG(seed, stream)), workers: make([]*chain, parallel.Workers())}
}

// each runs so many tasks, each with random numbers of its own whichever thread takes it.
func (s *sampler) each(ctx context.Context, tasks int, task func(c *chain, i int)) error {
	seed := s.rng.Uint64()
	parallel.For(tasks, func(worker, i int) {
		if ctx.Err() != nil {
			return
		}
		if s.workers[worker] == nil {
			s.workers[worker] = s.newChain(s.hypothesis)
		}
		s.workers[worker].rng = rand.New(rand.NewPCG(seed, uint64(i)*0x9e3779b97f4a7c15))
		task(s.workers[worker], i)
	})
	return ctx.Err()
}

// begin draws the first stage from the prior.
func (s *sampler) begin(ctx context.Context) error {
	drawn, tries := make([][]particle, s.chains), make([]int, s.chains)
	err := s.each(ctx, s.chains, func(c *chain, i int) {
		for range 2 * s.sweeps {
			tried, found := c.drawParticle()
			if tries[i] += tried; found {
				drawn[i] = append(drawn[i], c.particle)
			}
		}
	})
	if particles, all := slices.Concat(drawn...), 0; err == nil && len(particles) > 0 {
		for _, tried := range tries {
			all += tried
		}
		s.stage, s.logReaching = stage{particles: particles}, math.Log(float64(len(particles))/float64(all))
	}
	return err
}

// normalise turns logarithms into weights that add up to 1, in place, and returns the logarithm of their former mean.
func normalise(logWeights []float64) (weights []float64, logMean float64) {
	largest, sum := slices.Max(logWeights), 0.0
	for i, w := range logWeights {
		logWeights[i] = math.Exp(w - largest)
		sum += logWeights[i]
	}
	for i := range logWeights {
		logWeights[i] /= sum
	}
	return logWeights, largest + math.Log(sum/float64(len(logWeights)))
}

// reweigh returns the weights that take a stage to another power, and the evidence there.
func (st *stage) reweigh(power float64) (weights []float64, logEvidence float64) {
	logWeights := make([]float64, len(st.particles))
	for i := range st.particles {
		logWeights[i] = (power - st.reached) * st.particles[i].logLikelihood
	}
	weights, logMean := normalise(logWeights)
	return weights, st.logEvidence + logMean
}

// nextPower returns the highest power, up to a goal, whose weights leave two in five particles effective.
func (st *stage) nextPower(goal float64) float64 {
	for power := goal; ; power = st.reached + 0.7*(power-st.reached) {
		weights, _ := st.reweigh(power)
		squares := 0.0
		for _, w := range weights {
			squares += w * w
		}
		if !(squares*float64(len(weights)) > 2.5) {
			return power
		}
	}
}

// resample draws systematically.
func (s *sampler) resample(particles []particle, weights []float64, count int) []particle {
	chosen, offset, i, upTo := make([]particle, count), s.rng.Float64(), 0, weights[0]
	for k := range chosen {
		for upTo < (float64(k)+offset)/float64(count) && i < len(weights)-1 {
			i++
			upTo += weights[i]
		}
		chosen[k] = particles[i]
	}
	return chosen
}

// proposers is the number of particles that proposals are made from.
const proposers = 192

// advance goes on to the stage at a power.
func (s *sampler) advance(ctx context.Context, power float64, e effort) error {
	weights, logEvidence := s.reweigh(power)
	chosen := append(s.resample(s.particles, weights, e.chains), s.resample(s.particles, weights, proposers)...)
	if s.sources == 2 {
		s.orderSources(chosen)
	}
	starts, others := chosen[:e.chains], chosen[e.chains:]
	var clouds [mostSources]*cloud
	for k := 0; k < s.sources && s.site == nil; k++ {
		clouds[k] = newCloud(others, k)
	}
	s.stage = stage{power, make([]particle, e.chains*e.sweeps), logEvidence}
	return s.each(ctx, e.chains, func(c *chain, i int) {
		c.power, c.others, c.clouds = power, others, clouds
		c.start(starts[i])
		for sweep := 0; sweep < e.sweeps && ctx.Err() == nil; sweep++ {
			c.sweep()
			s.particles[i*e.sweeps+sweep] = c.particle
		}
	})
}

// raise goes from the prior to the posterior.
func (s *sampler) raise(ctx context.Context) error {
	err := s.begin(ctx)
	for err == nil && s.particles != nil && s.reached < s.power {
		err = s.advance(ctx, s.nextPower(s.power), s.effort)
	}
	return err
}

// finalSweeps is the length of the chains that results are made from.
const finalSweeps = 24

// finish returns a long sample of the posterior. One that is spread over many cells gets more chains.
func (s *sampler) finish(ctx context.Context, chains int) ([]particle, error) {
	visited := map[int]bool{}
	for i := range s.particles {
		visited[s.cellOf(s.particles[i].sources[0].point)] = true
	}
	err := s.advance(ctx, s.power, effort{max(chains, len(visited)), finalSweeps})
	return s.particles, err
}
