package cli

import (
	"errors"
	"math"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/pflag"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/cell"
	"github.com/retrodict/retrodict/transport"
)

// decayFlags say what is done about radioactive decay.
type decayFlags struct {
	Nuclide   string
	HalfLife  time.Duration
	Decay     transport.Decay
	Reference time.Time
}

func (d *decayFlags) bind(flags *pflag.FlagSet) {
	flags.StringVar(&d.Nuclide, "nuclide", "", "let the runs' tracer decay as this `NUCLIDE`, such as Xe-133, unless they already did")
	flags.Func("half-life", "let it decay with this half-life, a `TIME` such as 8.02d, 9.1h or 30y", func(text string) (err error) {
		d.HalfLife, err = parseSpan(text)
		return err
	})
	flags.Func("decay", "`WHAT` to do about decay: add it to runs that do not record it, take it as done in them, or apply none (default auto)", func(text string) error {
		var known bool
		d.Decay, known = map[string]transport.Decay{"auto": transport.DecayAuto, "add": transport.DecayAdd, "done": transport.DecayDone, "none": transport.DecayNone}[strings.ToLower(text)]
		if !known {
			return errors.New("choose from auto, add, done and none; a nuclide goes with --nuclide")
		}
		return nil
	})
	flags.Func("refer-to", "count amounts as what would be left of them at this `TIME`, such as the reactor's shutdown", func(text string) (err error) {
		d.Reference, err = cell.ParseTime(text)
		return err
	})
}

// parseSpan reads a length of time such as 90min, 3h, 8.02 days or 30y.
func parseSpan(text string) (time.Duration, error) {
	digits := strings.TrimRightFunc(text, unicode.IsLetter)
	count, isNumber := cell.Number(strings.TrimSpace(digits))
	name := strings.ToLower(text[len(digits):])
	unit, isUnit := cell.TimeUnit(name)
	if name == "y" || name == "a" || name == "yr" || strings.TrimSuffix(name, "s") == "year" {
		unit, isUnit = 31556926*time.Second, true
	}
	if length := count * float64(unit); isNumber && isUnit && length >= float64(time.Second) && length < math.MaxInt64 {
		return time.Duration(length), nil
	}
	return 0, errors.New("write a time from a second to 290 years with its unit: s, min, h, d or y")
}

// withFlagHints adds to package transport's warnings the flags that answer them, and the name of the table whose readings they list.
func withFlagHints(warnings []retrodict.Warning, table string) []retrodict.Warning {
	hints := map[string]string{"amount_assumed": " (--released)", "decay_unknown": " (--decay add or --decay done)", "decay_lacking": " (--decay add)",
		"decay_applied": " (--decay none leaves it out)", "steady_assumed": " (--time-resolved)", "no_field": ", in " + table}
	for k, w := range warnings {
		warnings[k].Message += hints[w.Code]
	}
	return warnings
}
