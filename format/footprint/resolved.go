package footprint

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/retrodict/retrodict/dataset"
)

const (
	hoursBack = "H_back"
	// withResidual is the variable whose last entry along hoursBack is not a step, but the sum of all earlier release.
	withResidual = "fp_HiTRes"
)

// history says how footprints are resolved in the time of release. The zero value is that of summed footprints.
type history struct {
	// lags are the times by which the steps begin before the sample does, which is how openghg pairs them with fluxes.
	lags         []time.Duration
	step, sample time.Duration
	// absent marks the times that have no footprint.
	absent map[int]bool
}

func (h history) steps(sampleStart time.Time) (steps []dataset.Period) {
	for _, lag := range h.lags {
		steps = append(steps, dataset.Period{Start: sampleStart.Add(-lag), End: sampleStart.Add(h.step - lag)})
	}
	return steps
}

// readHistory takes the length of a sample as the time axis states it.
func (f *footprints) readHistory(ctx context.Context, sample time.Duration) (h history, err error) {
	if f.back < 0 {
		return h, dataset.Malformed("it lacks the axis %s; give the file as the model wrote it", hoursBack)
	}
	axis, err := f.file.Read(ctx, hoursBack)
	if err != nil {
		return h, err
	}
	hours := axis.Data
	if f.Name == withResidual && len(hours) > 0 {
		hours = hours[:len(hours)-1]
	}
	uneven := dataset.Malformed("%s must count whole hours from 0 in two or more even steps of at most a day; give the file as the model wrote it", hoursBack)
	if len(axis.Data) != f.depth() || len(hours) < 2 || !(hours[1] >= 1 && hours[1] <= 24) {
		return h, uneven
	}
	for k, lag := range hours {
		if lag != float64(k)*math.Round(hours[1]) {
			return h, uneven
		}
		h.lags = append(h.lags, time.Duration(lag)*time.Hour)
	}
	h.step, h.sample = h.lags[1], sample

	// Older files have samples as long as their steps, on the finer time axis of fp, with fill values between them.
	shape := slices.Repeat([]int{1}, len(f.Shape))
	shape[f.time] = len(f.times)
	corner, err := f.file.ReadBlock(ctx, f.Name, make([]int, len(shape)), shape)
	if err != nil {
		return h, err
	}
	h.absent = map[int]bool{}
	var present []time.Time
	for k, v := range corner {
		if h.absent[k] = math.IsNaN(v); !h.absent[k] {
			present = append(present, f.times[k])
		}
	}
	if present == nil {
		return h, dataset.Malformed("it holds fill values at every time; check that the run finished")
	}
	if len(present) < len(f.times) && shortestStep(present) == h.step {
		h.sample = h.step
	}
	return h, nil
}
