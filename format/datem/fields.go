package datem

import (
	"regexp"
	"slices"
	"strings"

	"github.com/retrodict/retrodict/internal/cell"
)

// The places of the fields in a line.
const (
	latField = 5 + iota
	lonField
	valueField
	stationField
	heightField
)

var (
	// signedNext finds a negative number that has run into the one before it.
	signedNext = regexp.MustCompile(`^(-?[\d.]+)(-\d*\.\d.*|-\d+)$`)
	// nameNext finds a station that has run into the value, or into the stars that Fortran prints for one too large.
	nameNext = regexp.MustCompile(`^(-?\d*\.\d+(?:[eE][-+]\d\d)?|\*+)([A-Za-z].*)$`)
)

// fieldsOf cuts a line at its spaces, and between numbers that fill their fixed widths and so touch.
func fieldsOf(line string) []string {
	// The archive's layout is I4, 2I3, 2I5, F6.2, F8.2, F8.1, A8. Its decimal points show whether a line keeps to it.
	if len(line) >= 42 && line[4] == ' ' && line[7] == ' ' && line[10] == ' ' && line[14] != ' ' && line[19] != ' ' && line[23] == '.' && line[31] == '.' &&
		(line[40] == '.' || line[41] == '*') {
		fields := strings.Fields(line[:15] + " " + line[15:20] + " " + line[20:26] + " " + line[26:34] + " " + line[34:42])
		fullName := len(line) >= 50 && !strings.ContainsAny(line[42:50], " \r\n") && strings.TrimSpace(line[50:min(51, len(line))]) == ""
		if len(fields) == stationField && (len(line) == 42 || line[42] <= ' ' || fullName) && !overflows(line) {
			return append(fields, strings.Fields(line[42:])...)
		}
	}
	fields := strings.Fields(line)
	for i := latField - 1; i <= valueField && i < len(fields); i++ {
		if parts := signedNext.FindStringSubmatch(fields[i]); parts != nil && i < valueField {
			fields = slices.Replace(fields, i, i+1, parts[1], parts[2])
		} else if _, isNumber := cell.Plain(fields[i]); isNumber {
			continue
		} else if parts := nameNext.FindStringSubmatch(fields[i]); parts != nil && i == valueField {
			fields = slices.Replace(fields, i, i+1, parts[1], parts[2])
		} else if _, decimals, found := strings.Cut(fields[min(latField, i)], "."); i == lonField && found && strings.Count(fields[i], ".") == 2 {
			// A longitude has as many decimals as its latitude.
			if at := strings.IndexByte(fields[i], '.') + 1 + len(decimals); at < len(fields[i]) {
				fields = slices.Replace(fields, i, i+1, fields[i][:at], fields[i][at:])
			}
		}
	}
	return fields
}

// overflows reports whether a position has more decimals than the archive's layout, so that it runs past its field.
func overflows(line string) bool {
	pastLat, _, _ := strings.Cut(line[26:34], " ")
	pastLon, _, _ := strings.Cut(line[34:42], " ")
	return pastLat != "" && len(pastLat) < 8 || pastLon != "" && len(pastLon) < 8
}
