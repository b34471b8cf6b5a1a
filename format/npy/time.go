package npy

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
)

var timeUnits = map[string]string{"Y": "years", "M": "months", "W": "weeks", "D": "days", "h": "hours", "m": "minutes", "s": "seconds",
	"ms": "milliseconds", "us": "microseconds", "ns": "nanoseconds"}

// setTimeType recognises datetime64 and timedelta64, whose codes are such as M8[ns] and m8[15m].
func (h *header) setTimeType(code string) {
	kind, step, _ := strings.Cut(strings.TrimSuffix(code, "]"), "8[")
	letters := strings.TrimLeft(step, "0123456789")
	if kind != "M" && kind != "m" || timeUnits[letters] == "" {
		return
	}
	multiple, _ := strconv.Atoi(strings.TrimSuffix(step, letters))
	h.Type, h.itemSize = dataset.Int64, 8
	h.timeUnit, h.timeMultiple, h.isDate = timeUnits[letters], max(1, multiple), kind == "M"
}

// labelTimes gives dates and durations their unit as the CF conventions spell it, and makes NaT NaN.
func (h header) labelTimes(array *dataset.Array) {
	monthly := h.isDate && (h.timeUnit == "years" || h.timeUnit == "months")
	for i, v := range array.Data {
		if array.Data[i] = v * float64(h.timeMultiple); v == math.MinInt64 {
			array.Data[i] = math.NaN()
		} else if months := int(array.Data[i]); monthly {
			if h.timeUnit == "years" {
				months *= 12
			}
			array.Data[i] = float64(time.Unix(0, 0).UTC().AddDate(0, months, 0).Unix())
		}
	}
	if array.Unit = h.timeUnit; monthly {
		array.Unit = "seconds"
	}
	if h.isDate {
		array.Unit += " since 1970-01-01"
	}
}
