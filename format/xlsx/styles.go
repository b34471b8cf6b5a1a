package xlsx

import (
	"context"
	"encoding/xml"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// style is what a number format adds to the meaning of a number.
type style struct {
	// percent shows a hundred times the number, and literalPercent only adds the sign.
	percent, literalPercent bool
	date, clock             bool
	// bound is the < or > that stands before the number.
	bound string
}

var (
	// inert matches the parts of a format code that stand for no digits: text, escapes, padding, colours and locales.
	inert   = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^]]*]`)
	elapsed = regexp.MustCompile(`\[(h+|m+|s+)]`)
	bound   = regexp.MustCompile(`^(?:\[[^]<>=]*])*["\\]?([<>≤≥])`)
)

// styleOf reads the first section of a format code, which is that of positive numbers.
func styleOf(code string) (s style) {
	code = strings.ToLower(code)
	active, _, _ := strings.Cut(inert.ReplaceAllString(elapsed.ReplaceAllString(code, "$1"), ""), ";")
	s.percent = strings.Contains(active, "%")
	s.literalPercent = !s.percent && (strings.Contains(code, `\%`) || strings.Contains(code, `%"`))
	if !strings.Contains(active, "general") && !strings.Contains(active, "standard") {
		s.date, s.clock = strings.ContainsAny(active, "yd") || strings.Contains(active, "mmm"), strings.ContainsAny(active, "hs") || elapsed.MatchString(code)
	}
	if found := bound.FindStringSubmatch(code); found != nil {
		s.bound = found[1]
	}
	return s
}

// builtIn returns the style of a format that ECMA-376 numbers and the workbook does not spell out.
func builtIn(id int) style {
	within := func(from, to int) bool { return id >= from && id <= to }
	return style{percent: within(9, 10), date: within(14, 17) || id == 22 || within(27, 31) || id == 36 || within(50, 58),
		clock: within(18, 22) || within(32, 35) || within(45, 47)}
}

func (b *book) readStyles(ctx context.Context, part string) error {
	custom, list := map[int]style{}, ""
	return b.elements(ctx, part, func(e xml.StartElement, _ *xml.Decoder) error {
		id, _ := strconv.Atoi(attribute(e, "numFmtId"))
		switch name := e.Name.Local; {
		case name == "numFmts" || name == "cellStyleXfs" || name == "cellXfs" || name == "dxfs":
			list = name
		case name == "numFmt" && list == "numFmts":
			custom[id] = styleOf(attribute(e, "formatCode"))
		case name == "xf" && list == "cellXfs":
			s, spelled := custom[id]
			if !spelled {
				s = builtIn(id)
			}
			b.styles = append(b.styles, s)
		}
		return nil
	})
}

// spell writes a number as a table of text would hold it: 5%, 3:00:00, 2020-04-01 03:00:00 or <0.3.
func (s style) spell(number string, epoch time.Time) string {
	if s == (style{}) {
		return number
	}
	// A count of days past this is a date, whatever its format leaves out; one past the last is the year 10000.
	const longestDuration, lastDay = 10_000, 2_958_465
	v, err := strconv.ParseFloat(number, 64)
	seconds := int64(math.Round(v * 86400))
	switch {
	case err != nil:
	case s.percent:
		return s.bound + strconv.FormatFloat(100*v, 'g', 15, 64) + "%"
	case s.literalPercent:
		return s.bound + number + "%"
	case (s.date || s.clock) && v > longestDuration && v < lastDay:
		return strings.TrimSuffix(time.Unix(epoch.Unix()+seconds, 0).UTC().Format(time.DateTime), " 00:00:00")
	case s.clock && v >= 0 && v <= longestDuration:
		return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	}
	return s.bound + number
}
