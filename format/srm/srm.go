// Package srm reads the source-receptor sensitivity files of the CTBTO and of national data centres.
//
// The header is
//
//	a b YYYYMMDD HH YYYYMMDD HH mass hours step average dx dy "station" [lon0 lat0 nx ny]
//
// and each row is "lat lon n value [spread]". Two layouts are in use: in one a and b are the latitude and the longitude, and the
// steps n count from 0; in the other they are the longitude and the latitude, and the steps count from 1. The rows settle both.
package srm

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"math"
	"regexp"
	"strings"
	"time"
	"unsafe"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/internal/raw"
	"github.com/retrodict/retrodict/internal/cell"
	"github.com/retrodict/retrodict/internal/kernel/finite"
)

// maxSteps is the most steps that a file may go back: over a century of hours.
const maxSteps = 1 << 20

var headerPattern = regexp.MustCompile(`^\x{feff}?\s*([-+\d.]+)\s+([-+\d.]+)\s+(\d{8})\s+(\d{1,6})\s+(\d{8})\s+(\d{1,6})((?:[ \t]+[-+\d.eEdD]+){6})[ \t]*("[^"\r\n]*"|[^\s]*)([^\r\n]*)`)

// Recognise reports whether a file begins with the header of an SRM file.
func Recognise(start []byte) bool {
	_, err := parseHeader(start)
	return err == nil
}

type header struct {
	a, b   float64
	sample dataset.Period
	// hours is how far the run went back, and step the length of a step in hours.
	mass, hours, step, dx, dy float64
	station                   string
	// extent is lon0, lat0, nx and ny, or nil.
	extent []float64
	length int
}

func parseHeader(start []byte) (h header, err error) {
	unreadable := dataset.Malformed(`the first line is not: position, start, stop, mass, hours, step, average, dx, dy and "station"`)
	groups := headerPattern.FindStringSubmatch(string(start))
	if groups == nil {
		return h, unreadable
	}
	numbers, ok := numbersIn(groups[1] + " " + groups[2] + groups[7])
	from, fromErr := parseTime(groups[3], groups[4])
	to, toErr := parseTime(groups[5], groups[6])
	if !ok || fromErr != nil || toErr != nil {
		return h, unreadable
	}
	h = header{a: numbers[0], b: numbers[1], sample: dataset.Period{Start: from, End: to}, mass: numbers[2], hours: math.Abs(numbers[3]),
		step: math.Abs(numbers[4]), dx: numbers[6], dy: numbers[7], station: strings.Trim(groups[8], `"' `), length: len(groups[0])}
	if extent, ok := numbersIn(groups[9]); ok && len(extent) == 4 {
		h.extent = extent
	}
	return h, nil
}

func numbersIn(text string) (numbers []float64, ok bool) {
	for word := range strings.FieldsSeq(text) {
		v, ok := cell.Plain(word)
		if !ok || !finite.Is(v) {
			return nil, false
		}
		numbers = append(numbers, v)
	}
	return numbers, true
}

// parseTime reads a date, and a time of day as H, HH, HHMM or HHMMSS.
func parseTime(date, clock string) (time.Time, error) {
	clock = strings.Repeat("0", len(clock)%2) + clock + "0000"
	if clock[:6] == "240000" {
		day, err := time.Parse("20060102", date)
		return day.AddDate(0, 0, 1), err
	}
	return time.Parse("20060102150405", date+clock[:6])
}

// Read reads a whole file. The run has one receptor, whose field can be read once.
func Read(ctx context.Context, source *io.SectionReader) (*dataset.Backward, error) {
	text := bufio.NewReaderSize(io.NewSectionReader(source, 0, source.Size()), 1<<16)
	start, _ := text.Peek(1024) // a short file gives what it has
	h, err := parseHeader(start)
	if err != nil {
		return nil, err
	}
	const finest = 1e-4 // degrees
	if !(h.mass > 0 && h.step >= 1./60 && h.step < 1e4 && h.hours < 1e6 && min(h.dx, h.dy) >= finest && max(h.dx, h.dy) <= 90) || h.sample.Length() < 0 {
		return nil, dataset.Malformed("the SRM header's period, mass, time step or spacing makes no sense; check its first line")
	}
	if h.hours/h.step > maxSteps {
		return nil, dataset.TooLarge("the SRM header has %v hours in steps of %v, past the limit of %d steps; check its first line", h.hours, h.step, maxSteps)
	}
	_, _ = text.Discard(h.length) // it has been seen
	rows := newRows(h)
	lines := bufio.NewScanner(text)
	lines.Buffer(make([]byte, 1<<16), 1<<16)
	lines.Split(wholeLines)
	for lines.Scan() && ctx.Err() == nil {
		block := lines.Bytes()
		if err := rows.addLines(unsafe.String(unsafe.SliceData(block), len(block))); err != nil {
			return nil, err
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if lines.Err() == bufio.ErrTooLong {
		return nil, rows.malformed("is too long")
	} else if lines.Err() != nil {
		return nil, raw.ReadError(lines.Err())
	}
	return rows.run()
}

// wholeLines splits text into blocks of lines.
func wholeLines(data []byte, atEOF bool) (advance int, block []byte, err error) {
	if advance = bytes.LastIndexByte(data, '\n') + 1; atEOF {
		advance = len(data)
	}
	if advance == 0 {
		return 0, nil, nil
	}
	return advance, data[:advance], nil
}
