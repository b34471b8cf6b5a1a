// Package jsonnum has numbers that JSON can show even when they are not finite.
package jsonnum

import (
	"strconv"

	"github.com/retrodict/retrodict/internal/kernel/finite"
)

// Number is a float64 that JSON shows as null when it is infinite or undefined.
type Number float64

// MarshalJSON implements [json.Marshaler].
func (n Number) MarshalJSON() ([]byte, error) { return Append(nil, float64(n)), nil }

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
		text = Append(text, v)
	}
	return append(text, ']'), nil
}

// Append appends v as [Number] shows it.
func Append(text []byte, v float64) []byte {
	if !finite.Is(v) {
		return append(text, "null"...)
	}
	return strconv.AppendFloat(text, v, 'g', -1, 64)
}
