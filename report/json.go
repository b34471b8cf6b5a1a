// Package report presents results: as text for a terminal, as JSON and CSV, and as one-file HTML pages
// with plots. It does no inference.
package report

import (
	"encoding/json"
	"io"
	"math"
	"strconv"
)

// Number is a float64 that JSON shows as null when it is infinite or undefined.
type Number float64

// MarshalJSON implements [json.Marshaler].
func (n Number) MarshalJSON() ([]byte, error) { return appendJSONNumber(nil, float64(n)), nil }

// Numbers is a list of values that JSON shows as [Number] does. A nil list is null.
type Numbers []float64

// MarshalJSON implements [json.Marshaler].
func (n Numbers) MarshalJSON() ([]byte, error) {
	if n == nil {
		return []byte("null"), nil
	}
	text := append(make([]byte, 0, 2+24*len(n)), '[')
	for i, v := range n {
		if i > 0 {
			text = append(text, ',')
		}
		text = appendJSONNumber(text, v)
	}
	return append(text, ']'), nil
}

func appendJSONNumber(text []byte, v float64) []byte {
	if !finite(v) {
		return append(text, "null"...)
	}
	return strconv.AppendFloat(text, v, 'g', -1, 64)
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// WriteJSON writes v as indented JSON. Values that may be infinite or undefined must be [Number] or [Numbers].
func WriteJSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}
