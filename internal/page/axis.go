package page

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/kernel/finite"
)

// Axis describes one axis of a [Plot].
type Axis struct {
	Label string
	// Unit follows the label, with the SI prefix that suits the ends.
	Unit string
	// Min and Max are its ends. When they are equal, the data set them.
	Min, Max float64
	// Log makes it logarithmic. Values that are not positive are then left out.
	Log bool
	// Zero makes a linear axis reach to 0.
	Zero bool
	// Whole puts ticks at whole numbers only.
	Whole bool
	// Time reads values as seconds since 1970, and labels them in UTC.
	Time bool
	// Names label the positions 0, 1, 2 and so on, in place of numbers.
	Names []string

	// longitude and latitude are the axes of a [Map]. A longitude is the same place after 360.
	longitude, latitude bool
}

// Extent is the range of the values that an axis can show.
type Extent struct {
	Low, High float64
	log       bool
	// longitudes holds every value, from −180 to 180, if longitude is set.
	longitude  bool
	longitudes []float64
}

// NewExtent returns an empty range. On a logarithmic axis, it ignores values that are not positive.
func NewExtent(log bool) Extent { return Extent{Low: math.Inf(1), High: math.Inf(-1), log: log} }

func (a Axis) extent() Extent {
	e := NewExtent(a.Log)
	e.longitude = a.longitude
	return e
}

// Add widens the range to the finite values.
func (e *Extent) Add(values ...float64) {
	for _, v := range values {
		if finite.Is(v) && (v > 0 || !e.log) {
			e.Low, e.High = min(e.Low, v), max(e.High, v)
			if e.longitude {
				e.longitudes = append(e.longitudes, math.Remainder(v, 360))
			}
		}
	}
}

// ruler is an axis with its ends settled. They are logarithms on a logarithmic axis.
type ruler struct {
	Axis
	from, to float64
}

// fit settles the ends, leaving a margin as a share of the data's range.
func (a Axis) fit(data Extent, margin float64) ruler {
	r := ruler{Axis: a}
	switch {
	case a.Min != a.Max && finite.Is(r.warp(a.Min)) && finite.Is(r.warp(a.Max)):
		r.from, r.to = r.warp(a.Min), r.warp(a.Max)
		return r
	case a.Names != nil:
		r.from, r.to = -0.5, float64(len(a.Names))-0.5
		return r
	case data.Low > data.High:
		r.to = 1
		return r
	}
	if a.Zero {
		data.Add(0)
	}
	r.from, r.to = r.warp(data.Low), r.warp(data.High)
	pad := margin * (r.to - r.from)
	if r.to-r.from <= 1e-12*math.Abs(r.to) {
		switch {
		case a.Time:
			pad = time.Hour.Seconds()
		case a.Log || r.to == 0:
			pad = 1
		default:
			pad = math.Abs(r.to) / 10
		}
	}
	if a.Log || data.Low != 0 {
		r.from -= pad
	}
	r.to += pad
	return r
}

func (r ruler) warp(v float64) float64 {
	if r.Log {
		return math.Log10(v)
	}
	return v
}

// percent places a value along the axis, from 0 to 100.
func (r ruler) percent(v float64) float64 {
	if middle := (r.from + r.to) / 2; r.longitude && math.Abs(v-middle) > 180 {
		v = middle + math.Remainder(v-middle, 360)
	}
	return 100 * ((r.warp(v) - r.from) / (r.to - r.from))
}

// tick is a labelled place on an axis. Under is a second line of its label.
type tick struct {
	value        float64
	label, under string
}

// mostTicks keeps labels apart on a phone.
const mostTicks = 6

// prefixed returns the unit that the ticks are in, and the factor that converts to it.
func (r ruler) prefixed() (unit string, factor float64) {
	if r.Log {
		return english.Prefixed(math.Pow(10, (r.from+3*r.to)/4), r.Unit)
	}
	return english.Prefixed(max(math.Abs(r.from), math.Abs(r.to)), r.Unit)
}

func (r ruler) title() string {
	unit, _ := r.prefixed()
	if unit == "" || r.Label == "" {
		return r.Label + unit
	}
	return r.Label + ", " + unit
}

func (r ruler) ticks() []tick {
	low, high := min(r.from, r.to), max(r.from, r.to)
	_, factor := r.prefixed()
	if r.Log {
		low, high = low+math.Log10(factor), high+math.Log10(factor)
	} else {
		low, high = low*factor, high*factor
	}
	var ticks []tick
	switch {
	case r.Names != nil:
		for i, name := range r.Names {
			ticks = append(ticks, tick{value: float64(i), label: name})
		}
	case r.longitude:
		ticks = degreeTicks(low, high, "W", "E")
	case r.latitude:
		ticks = degreeTicks(low, high, "S", "N")
	case r.Time:
		ticks = timeTicks(low, high)
	case r.Log && high-low >= 1:
		ticks = logTicks(low, high)
	case r.Log:
		ticks = linearTicks(math.Pow(10, low), math.Pow(10, high), false)
	default:
		ticks = linearTicks(low, high, r.Whole)
	}
	for i := range ticks {
		ticks[i].value /= factor
	}
	return slices.DeleteFunc(ticks, func(t tick) bool { return !inside(r.percent(t.value)) })
}

// inside reports whether a percentage is on the plot, but for rounding.
func inside(percent float64) bool { return math.Abs(percent-50) < 50.01 }

// roundStep returns the least of 1, 2 and 5 times a power of ten that is at least v.
func roundStep(v float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(v)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= v {
			return factor * power
		}
	}
	return 10 * power
}

// multiples returns the multiples of step from low to high.
func multiples(low, high, step float64) []float64 {
	const slack = 1e-9
	var values []float64
	first := math.Ceil(low/step - slack)
	for k := 0.0; k <= 2*mostTicks && first+k <= high/step+slack; k++ {
		values = append(values, (first+k)*step)
	}
	return values
}

func linearTicks(low, high float64, whole bool) []tick {
	step := roundStep((high - low) / mostTicks)
	if whole {
		step = max(step, 1)
	}
	largest := max(math.Abs(low), math.Abs(high))
	var ticks []tick
	for _, v := range multiples(low, high, step) {
		ticks = append(ticks, tick{value: v, label: tickLabel(v, largest < 1e-3 || largest >= 1e5)})
	}
	return ticks
}

func degreeTicks(low, high float64, negative, positive string) []tick {
	// These labels are long, so they are fewer.
	step := roundStep((high - low) / (mostTicks - 1.5))
	if step > 20 {
		step = 30 * math.Ceil((high-low)/(mostTicks-1.5)/30)
	}
	var ticks []tick
	for _, v := range multiples(low, high, step) {
		place := math.Remainder(v, 360)
		label := strconv.FormatFloat(math.Abs(place), 'f', max(0, -int(math.Floor(math.Log10(step)))), 64) + "°"
		switch {
		case place > 0 && place < 180:
			label += positive
		case place < 0 && place > -180:
			label += negative
		}
		ticks = append(ticks, tick{value: v, label: label})
	}
	return ticks
}

func logTicks(low, high float64) []tick {
	factors := []float64{1}
	if high-low < 2 {
		factors = []float64{1, 2, 5}
	}
	var ticks []tick
	for _, power := range multiples(math.Floor(low), high, math.Ceil((high-low)/mostTicks)) {
		for _, factor := range factors {
			if place := power + math.Log10(factor); place >= low-1e-9 && place <= high+1e-9 {
				v := factor * math.Pow(10, power)
				ticks = append(ticks, tick{value: v, label: tickLabel(v, low < -4 || high >= 5)})
			}
		}
	}
	return ticks
}

// tickLabel writes a round number with no needless digits.
func tickLabel(v float64, scientific bool) string {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'e', 12, 64), 64)
	if v == 0 {
		return "0"
	}
	digits, power, _ := strings.Cut(strconv.FormatFloat(v, 'e', -1, 64), "e")
	exponent, _ := strconv.Atoi(power)
	if !scientific || exponent == 0 {
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return digits + "e" + strconv.Itoa(exponent)
}

// ShortFigure is [Figure] without trailing zeros.
func ShortFigure(v float64) string {
	rounded, err := strconv.ParseFloat(english.Figure(v), 64)
	if err != nil {
		return english.Figure(v)
	}
	return tickLabel(rounded, math.Abs(rounded) < 1e-3 || math.Abs(rounded) >= 1e6)
}

func timeTicks(low, high float64) []tick {
	const minute, hour, day = 60, 3600, 86400
	least := (high - low) / (mostTicks - 0.5)
	step := day * roundStep(least/day)
	for _, round := range []float64{1, 10, minute, 5 * minute, 15 * minute, 30 * minute, hour, 2 * hour, 3 * hour, 6 * hour, 12 * hour, day} {
		if round >= least {
			step = round
			break
		}
	}
	label, under := "2 Jan", "2006"
	switch {
	case step < minute:
		label, under = "15:04:05", "2 Jan"
	case step < day:
		label, under = "15:04", "2 Jan"
	}
	var ticks []tick
	last := ""
	for _, v := range multiples(low, high, step) {
		at := time.Unix(int64(v), 0).UTC()
		t := tick{value: v, label: at.Format(label)}
		if at.Format(under) != last {
			last = at.Format(under)
			t.under = last
		}
		ticks = append(ticks, t)
	}
	return ticks
}
