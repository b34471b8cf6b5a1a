// Package text cuts CSV, TSV and whitespace-separated text into cells, for package table to interpret.
package text

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/table"
)

// chunkSize is the bytes that one task parses.
const chunkSize = 1 << 16

// Decode returns the text in UTF-8, in UTF-16 with a byte-order mark, or else in Windows-1252, under which names in
// other code pages look wrong but still differ. It may share data, which must not change afterwards.
func Decode(data []byte) (string, error) {
	if !utf8.Valid(data) {
		var err error
		if data, _, err = transform.Bytes(unicode.BOMOverride(charmap.Windows1252.NewDecoder()), data); err != nil {
			return "", err
		}
	}
	if bytes.IndexByte(data[:min(len(data), 4096)], 0) >= 0 {
		return "", dataset.Unsupported("the format is unknown: it is not text, npy, npz, MAT 5 or later, NetCDF, HDF5 or xlsx; save it as one of those")
	}
	content := strings.TrimRight(strings.TrimLeft(unsafe.String(unsafe.SliceData(data), len(data)), "\ufeff"), "\x1a")
	if strings.IndexByte(strings.TrimSuffix(content, "\n"), '\n') < 0 {
		content = strings.ReplaceAll(content, "\r", "\n")
	}
	return content, nil
}

// Split finds the separator of a text, and cuts the text into chunks of whole rows.
func Split(content string) table.Sheet {
	line := 1
	separator := separatorOf(content)
	if first, rest, _ := strings.Cut(content, "\n"); len(strings.TrimRight(first, "\r")) == 5 && strings.EqualFold(first[:4], "sep=") {
		separator, content, line = first[4], rest, 2 // Excel's hint
	}
	sheet := table.Sheet{Separator: separator}
	for content != "" {
		c := chunk{separator: separator, firstLine: line}
		end := 0
		for step := chunkSize; end < len(content) && (end == 0 || c.quotes%2 == 1); step = 0 { // a quoted cell may span lines
			next := lineEnd(content, end+step)
			c.quotes += strings.Count(content[end:next], `"`)
			end = next
		}
		c.text, content = content[:end], content[end:]
		c.lines = strings.Count(c.text[:end-1], "\n") + 1
		line += c.lines
		sheet.Chunks = append(sheet.Chunks, c)
	}
	return sheet
}

// lineEnd returns the position after the end of the line that holds position at.
func lineEnd(content string, at int) int {
	if at < len(content) {
		if i := strings.IndexByte(content[at:], '\n'); i >= 0 {
			return at + i + 1
		}
	}
	return len(content)
}

type chunk struct {
	text                     string
	separator                byte
	firstLine, lines, quotes int
}

// MaxRows bounds the rows of the given width.
func (c chunk) MaxRows(width int) int { return min(c.lines, len(c.text)/max(1, width-1)+1) }

// Scan visits the rows. Text without quotes, which is nearly all large text, is cut in place.
func (c chunk) Scan(take func(line int, text string) bool, visit func(line int, cells []string) error) error {
	if c.quotes > 0 {
		return c.scanQuoted(visit)
	}
	var cells []string
	number := c.firstLine - 1
	for line := range strings.Lines(c.text) {
		if number++; take != nil && take(number, line) {
			continue
		}
		if strings.Count(line, string(c.separator)) > table.MaxColumns && c.separator != ' ' {
			return tooWide(number)
		}
		if cells = split(cells[:0], line, c.separator); len(cells) > table.MaxColumns {
			return tooWide(number)
		}
		if err := visit(number, cells); err != nil {
			return err
		}
	}
	return nil
}

func tooWide(line int) error {
	return dataset.TooLarge("line %d has more than %d cells, which is the limit; put one row on each line", line, table.MaxColumns)
}

func (c chunk) scanQuoted(visit func(line int, cells []string) error) error {
	if c.lines < len(c.text)/table.MaxColumns {
		for i, line := range strings.Split(c.text, "\n") {
			if strings.Count(line, string(c.separator)) > 32*table.MaxColumns {
				return tooWide(c.firstLine + i)
			}
		}
	}
	reader := csv.NewReader(strings.NewReader(c.text))
	reader.Comma, reader.TrimLeadingSpace = rune(c.separator), c.separator != '\t'
	reader.FieldsPerRecord, reader.LazyQuotes, reader.ReuseRecord = -1, true, true
	for {
		cells, err := reader.Read()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return fmt.Errorf("the text cannot be split at %q: %w", c.separator, err)
		}
		line, _ := reader.FieldPos(0)
		line += c.firstLine - 1
		for i, s := range cells {
			if strings.Contains(s, "\n") && (c.quotes%2 == 1 || strings.Contains(s, "\" ")) {
				return dataset.Malformed("line %d, column %d: a quotation mark is not closed where the cell ends; close or remove it", line, i+1)
			}
			cells[i] = strings.TrimSpace(s)
		}
		if last := len(cells) - 1; cells[last] == "" && c.separator == ' ' && last > 0 {
			cells = cells[:last]
		}
		if len(cells) == 1 && cells[0] == "" && strings.HasSuffix(strings.TrimRight(c.text[:reader.InputOffset()], "\r\n"), `""`) {
			cells[0] = "NaN" // how pandas writes a missing value in a single column
		}
		if err := visit(line, cells); err != nil {
			return err
		}
	}
}

// split appends the cells of a line without quotes.
func split(cells []string, line string, separator byte) []string {
	if separator == ' ' {
		return splitAtSpaces(cells, line)
	}
	for {
		end := strings.IndexByte(line, separator)
		if end < 0 {
			return append(cells, strings.TrimSpace(line))
		}
		s := line[:end]
		if end > 0 && (!visible(s[0]) || !visible(s[end-1])) {
			s = strings.TrimSpace(s)
		}
		cells, line = append(cells, s), line[end+1:]
	}
}

func visible(b byte) bool { return b > ' ' && b < utf8.RuneSelf }

// splitAtSpaces keeps "< 0.3" and "2020-04-01 03:00" together.
func splitAtSpaces(cells []string, line string) []string {
	previous := 0
	for at := 0; at < len(line) && len(cells) <= table.MaxColumns; at++ {
		if line[at] <= ' ' {
			continue
		}
		from := at
		for at < len(line) && line[at] > ' ' {
			at++
		}
		s, last := line[from:at], len(cells)-1
		if isClock := len(s) >= 4 && (s[1] == ':' || s[2] == ':'); last >= 0 && (isBoundMark(cells[last]) || isClock && isDay(cells[last])) {
			cells[last] = line[previous:at]
			continue
		}
		cells, previous = append(cells, s), from
	}
	return cells
}

func isBoundMark(s string) bool {
	return s == "<" || s == ">" || s == "<=" || s == ">=" || s == "≤" || s == "≥"
}

func isDay(s string) bool {
	return len(s) <= 10 && (strings.Count(s, "-") == 2 || strings.Count(s, "/") == 2 || strings.Count(s, ".") == 2)
}
