package plume

import (
	"context"
	"math"
	"time"

	"gonum.org/v1/gonum/mat"
)

const (
	// tick is the model's time step. One puff leaves the source in each.
	tick        = 10 * time.Minute
	tickSeconds = float64(tick / time.Second)
	becquerels  = 1e12 // in a TBq
	// firstSpread, in m, makes neighbouring puffs overlap from the start.
	firstSpread = 1500
	// verticalDiffusivity, in m²/s, deepens a puff until it fills the mixed layer.
	verticalDiffusivity = 50
	// reach is where a puff is cut off, in standard deviations.
	reach = 5
)

// puff is what left the source in one tick: Gaussian across, and even from the ground to its depth.
type puff struct {
	step                    int
	east, north, depth, age float64
	// activity holds the Bq left of each nuclide, for 1 TBq released in the step.
	activity []float64
}

// advance moves the puff through one tick that starts at now, and takes out what decays and settles.
func (p *puff) advance(w Weather, nuclides []Nuclide, now, mixingHeight float64) {
	u, v := w.wind(p.east, p.north, now)
	u, v = w.wind(p.east+u*tickSeconds/2, p.north+v*tickSeconds/2, now+tickSeconds/2)
	p.east += u * tickSeconds
	p.north += v * tickSeconds
	p.age += tickSeconds
	p.depth = max(p.depth, min(mixingHeight, math.Sqrt(math.Pi*verticalDiffusivity*p.age)))
	for k, nuclide := range nuclides {
		p.activity[k] *= nuclide.survival() * math.Exp(-nuclide.Deposition*tickSeconds/p.depth)
	}
}

// survival is the share that does not decay in one tick.
func (n Nuclide) survival() float64 {
	if n.HalfLife == 0 {
		return 1
	}
	return math.Exp2(-tick.Hours() / n.HalfLife)
}

// Matrix returns each reading per TBq released. Its rows are those of [Scenario.Details];
// its columns run nuclide by nuclide, and within a nuclide by step.
func (s Scenario) Matrix(ctx context.Context, w Weather) (*mat.Dense, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	columns := len(s.Nuclides) * s.Steps
	matrix := mat.NewDense(len(s.Stations)*s.Samples, columns, nil)
	air := mat.NewDense(len(s.Stations), columns, nil)
	ground := mat.NewDense(len(s.Stations), columns, nil)
	ticksPerStep, ticksPerSample := int(s.Step/tick), int(s.Sample/tick)
	var puffs []puff
	for t := range s.Samples * ticksPerSample {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if step := t / ticksPerStep; step < s.Steps {
			fresh := puff{step: step, activity: make([]float64, len(s.Nuclides))}
			for k := range fresh.activity {
				fresh.activity[k] = becquerels / float64(ticksPerStep)
			}
			puffs = append(puffs, fresh)
		}
		now := float64(t) * tickSeconds
		mixingHeight := w.mixingHeight(float64(s.Start.UTC().Hour()) + s.Lon/15 + now/secondsPerHour)
		air.Zero()
		for i := range puffs {
			puffs[i].advance(w, s.Nuclides, now, mixingHeight)
			s.addPuff(air, &puffs[i], w)
		}
		s.measure(matrix, air, ground, t/ticksPerSample, 1/float64(ticksPerSample))
	}
	return matrix, nil
}

// addPuff adds the puff's Bq/m³ at each station to air.
func (s Scenario) addPuff(air *mat.Dense, p *puff, w Weather) {
	spread := firstSpread + w.Spread*p.age
	for i, station := range s.Stations {
		dx, dy := (1e3*station.East-p.east)/spread, (1e3*station.North-p.north)/spread
		squared := dx*dx + dy*dy
		if squared > reach*reach {
			continue
		}
		dilution := math.Exp(-squared/2) / (2 * math.Pi * spread * spread)
		if !s.column {
			dilution /= p.depth
		}
		row := air.RawRowView(i)
		for k, activity := range p.activity {
			row[k*s.Steps+p.step] += activity * dilution
		}
	}
}

// measure settles one tick's deposit on the ground, and adds that tick's share to one sample of every station.
func (s Scenario) measure(matrix, air, ground *mat.Dense, sample int, share float64) {
	for k, nuclide := range s.Nuclides {
		survival := nuclide.survival()
		cloudShine, groundShine := nuclide.CloudShine, nuclide.GroundShine
		if s.Concentration {
			cloudShine, groundShine = 1, 0
		}
		for i := range s.Stations {
			reading, inAir, onGround := matrix.RawRowView(i*s.Samples+sample), air.RawRowView(i), ground.RawRowView(i)
			for j := k * s.Steps; j < (k+1)*s.Steps; j++ {
				onGround[j] = onGround[j]*survival + inAir[j]*nuclide.Deposition*tickSeconds
				reading[j] += share * (cloudShine*inAir[j] + groundShine*onGround[j])
			}
		}
	}
}
