package forecast

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/retrodict/retrodict/internal/errormodel"
	"github.com/retrodict/retrodict/internal/kernel/dense"
	"github.com/retrodict/retrodict/internal/nearest"
	"github.com/retrodict/retrodict/internal/order"
	"github.com/retrodict/retrodict/linop"
	"github.com/retrodict/retrodict/truncnorm"
)

// field is the errors of one kind of reading, over space and time. It works on levels, asinh(signal/floor), in which
// noise and errors of a factor are about equally large. A kind that nobody has read has no readings, and no floor.
type field struct {
	gain, floor, threshold float64
	noise                  float64 // the instruments', as a level
	neverNegative          bool
	backgrounds            map[string]float64 // by station, and their mean under ""

	// For each reading.
	measured []float64
	modelled dense.Matrix // in the columns of the predictor's releases
	places   []nearest.Point
	stations []int32

	kriging
	spread
}

// level returns asinh(signal/floor).
func (f *field) level(signal float64) float64 {
	v := signal / f.floor
	if square := v * v; square < 1e-4 {
		return v * (1 - square/6)
	} else if square < 1e100 {
		return math.Copysign(math.Log(math.Abs(v)+math.Sqrt(square+1)), v)
	}
	return math.Asinh(v)
}

func (p *predictor) learnField(readings *errormodel.Readings, kind *errormodel.Kind) *field {
	c, r := p.Case, p.Result
	f := &field{gain: 1, neverNegative: true, backgrounds: map[string]float64{}}
	own := slices.DeleteFunc(slices.Clone(readings.All[kind.First:kind.End]), func(reading errormodel.Reading) bool {
		_, faulty := slices.BinarySearch(r.Faulty, reading.Row)
		return faulty
	})
	background, signal := make([]float64, len(own)), make([]float64, len(own))
	numbers := map[string]int32{}
	for i, reading := range own {
		if r.Background != nil {
			background[i] = r.Background[reading.Row]
		}
		signal[i], f.neverNegative = r.Fitted[reading.Row]-background[i], f.neverNegative && reading.High >= 0
		f.places, f.stations = append(f.places, nearest.Place(&c.Details, reading.Row)), append(f.stations, int32(i))
		if len(c.Details.Station) > 0 && c.Details.Station[reading.Row] != "" {
			name := c.Details.Station[reading.Row]
			if _, known := numbers[name]; !known {
				numbers[name], f.backgrounds[name] = int32(i), background[i]
			}
			f.stations[i] = numbers[name]
		}
	}
	f.backgrounds[""] = floats.Sum(background) / float64(max(1, len(own)))

	noise := noiseOf(own, kind, signal, background)
	f.floor = max(noise/typicalError, leastFloor*order.Quantile(append(slices.Clone(signal), 0), 0.99))
	f.noise = noise / f.floor
	// A reading under its limit gets a value that the noise might have given it.
	rng := rand.New(rand.NewPCG(1, 1))
	for i, reading := range own {
		value := reading.Low * kind.Scale
		if reading.Censored() && reading.High < math.Inf(1) && kind.Limit == 0 {
			value = 0
		} else if reading.Censored() {
			value = truncnorm.Dist{Mu: reading.Nearest((signal[i]+background[i])/kind.Scale) * kind.Scale, Sigma: noise, Low: value, High: reading.High * kind.Scale}.Rand(rng)
		}
		f.measured = append(f.measured, f.level(value-background[i]))
	}
	p.modelReadings(f, own, floats.Norm(signal, 1))
	f.calibrate(f.learnKriging(nearest.Located(c.Details) && nearest.Located(c.Unread.Details), nearest.Timed(c.Details) && nearest.Timed(c.Unread.Details)))
	return f
}

// leastFloor is the floor as a share of a large signal, however small the noise. Under that, a model says little.
const leastFloor = 0.03

// noiseOf returns the instruments' noise: from the quarter of the readings with the least signal, or else from their limits and sigmas.
func noiseOf(readings []errormodel.Reading, kind *errormodel.Kind, signal, background []float64) float64 {
	quiet := order.Quantile(append(slices.Clone(signal), 0), 0.25)
	misses, stated := []float64{0}, []float64{}
	for i, reading := range readings {
		if modelled := (signal[i] + background[i]) / kind.Scale; signal[i] <= quiet {
			misses, stated = append(misses, reading.Nearest(modelled)-modelled), append(stated, math.Sqrt(reading.Known))
		}
	}
	const rounding = 1e-6
	return kind.Scale * max(order.UpperDeviation(misses), order.Quantile(append(stated, 0), 0.5), kind.Limit/errormodel.LimitDeviations, rounding)
}

// modelReadings fills in the field's gain and modelled levels, given the size of its fitted signal.
func (p *predictor) modelReadings(f *field, readings []errormodel.Reading, fitted float64) {
	f.modelled = dense.New(len(readings), columnCount)
	rows := make([]int, len(readings))
	for i, reading := range readings {
		rows[i] = reading.Row
	}
	if m, ok := p.Case.Op().(linop.Matrix); ok {
		p.signals(f.modelled, m, rows, &dense.Multiplier{})
	}
	size := 0.0
	for i := range rows {
		size += math.Abs(f.modelled.At(i, estimateColumn))
	}
	f.gain = cmp.Or(fitted/cmp.Or(size, math.Inf(1)), 1)
	for i, v := range f.modelled.Data {
		f.modelled.Data[i] = f.level(f.gain * v)
	}
}

// blockRows is the number of rows that are multiplied at once.
const blockRows = 128

// signals sets each row of dst to the readings that the releases give to one row of m.
func (p *predictor) signals(dst dense.Matrix, m linop.Matrix, rows []int, multiplier *dense.Multiplier) {
	block := dense.New(min(blockRows, len(rows), 1+1<<20/p.releases.Rows), p.releases.Rows)
	clear(dst.Data[:len(rows)*dst.Stride])
	for first := 0; first < len(rows); first += block.Rows {
		count := min(block.Rows, len(rows)-first)
		for k, i := range rows[first : first+count] {
			copy(block.Row(k), m.RowBlock(block.Row(k), i, i+1))
		}
		multiplier.MulAdd(dst.Slice(first, 0, count, dst.Cols), 1, block.Slice(0, 0, count, block.Cols), dense.Plain, p.releases, dense.Plain)
	}
}
