package problemfile

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/cell"
	"github.com/retrodict/retrodict/internal/kernel/finite"
	"github.com/retrodict/retrodict/release"
)

// ParseStep reads a length of time such as 90m, 1h30m, 1d or "3 hours".
func ParseStep(text string) (time.Duration, error) {
	step, err := time.ParseDuration(text)
	if err != nil {
		number := strings.TrimRightFunc(text, unicode.IsLetter)
		count, _ := strconv.ParseFloat(strings.TrimSpace(number), 64)
		if unit, ok := cell.TimeUnit(text[len(number):]); ok && math.Abs(count*float64(unit)) < math.MaxInt64 {
			step = time.Duration(count * float64(unit))
		}
	}
	if step <= 0 {
		return 0, keyErrorf("--step %q is not a length of time above 0 with its unit, such as 30m, 1h or 1d", text)
	}
	return step, nil
}

// parseSource reads LON,LAT. A height after them, as a transport run's source has, is not needed.
func parseSource(items []string) (*release.Position, error) {
	if len(items) == 0 {
		return nil, nil
	}
	if len(items) == 2 || len(items) == 3 {
		lon, isLon := cell.Degrees(strings.TrimSpace(items[0]), "EW")
		lat, isLat := cell.Degrees(strings.TrimSpace(items[1]), "NS")
		if isLon && isLat && math.Abs(lon) <= 360 && math.Abs(lat) <= 90 {
			return &release.Position{Lon: lon, Lat: lat}, nil
		}
	}
	return nil, keyErrorf("--source %q is not LON,LAT in degrees with decimal points, such as 141.03,37.42", strings.Join(items, ","))
}

// parseRatios reads each B/A=LOW:HIGH.
func parseRatios(items []string) (ratios []retrodict.Ratio, err error) {
	for _, item := range items {
		names, ends, _ := strings.Cut(item, "=")
		numerator, denominator, _ := strings.Cut(names, "/")
		from, to, _ := strings.Cut(ends, ":")
		ratio := retrodict.Ratio{Numerator: strings.TrimSpace(numerator), Denominator: strings.TrimSpace(denominator)}
		first, firstErr := strconv.ParseFloat(strings.TrimSpace(from), 64)
		second, secondErr := strconv.ParseFloat(strings.TrimSpace(to), 64)
		if firstErr != nil || secondErr != nil || ratio.Numerator == "" || ratio.Denominator == "" {
			return nil, keyErrorf("--ratio %q is not B/A=LOW:HIGH with decimal points, such as I-131/Cs-137=2.5:10", item)
		}
		ratio.Low, ratio.High = min(first, second), max(first, second)
		ratios = append(ratios, ratio)
	}
	return ratios, nil
}

// parseThresholds reads V, or each UNIT=V.
func parseThresholds(items []string) (thresholds []release.Threshold, err error) {
	for _, item := range items {
		at := strings.LastIndex(item, "=")
		value, err := strconv.ParseFloat(strings.TrimSpace(item[at+1:]), 64)
		if err != nil || !finite.Is(value) {
			return nil, keyErrorf("--threshold %q is not a number or UNIT=NUMBER, such as 0.1 or Bq/m3=0.1", item)
		}
		thresholds = append(thresholds, release.Threshold{Unit: strings.TrimSpace(item[:max(at, 0)]), Value: value})
	}
	return thresholds, nil
}
