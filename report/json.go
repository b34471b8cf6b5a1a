// Package report presents results: as text for a terminal, as JSON and CSV, and as one-file HTML pages
// with plots. It does no inference.
package report

import (
	"encoding/json"
	"io"
)

// WriteJSON writes v as indented JSON. It fails on a bare float64 that is not finite.
func WriteJSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}
