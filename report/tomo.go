package report

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/jsonnum"
	"github.com/retrodict/retrodict/internal/page"
	"github.com/retrodict/retrodict/tomo"
)

// Tomo presents a reconstructed scan. Of a stack, the text and the page show the middle slice.
type Tomo struct {
	Scan *tomo.Scan
	*tomo.Result
	// First is the place of the first of the Slices in a stack of Total.
	First, Total int
	// Comparisons, if any, are images of the same slice to show beside the result.
	Comparisons []TomoImage
	// Truth, if known, scores the result and the comparisons.
	Truth      []float32
	Provenance Provenance
}

// TomoImage is a named image on the grid of a scan.
type TomoImage struct {
	Name  string
	Image []float32
}

// Add appends the next of count slices, and keeps the arrays only of the one that is shown.
func (t *Tomo) Add(sinogram []float32, slice tomo.Slice, count int) {
	if len(t.Slices) != count/2 {
		sinogram, slice.Image, slice.Deviation, slice.Residual = nil, nil, nil, nil
	}
	t.Scan.Sinograms, t.Slices = append(t.Scan.Sinograms, sinogram), append(t.Slices, slice)
}

func (t Tomo) shown() int { return len(t.Slices) / 2 }

// images returns the result and then the comparisons.
func (t Tomo) images() []TomoImage {
	return append([]TomoImage{{string(t.Method), t.Slices[t.shown()].Image}}, t.Comparisons...)
}

// peakSNR is in dB, against the truth's highest value.
func (t Tomo) peakSNR(image []float32) float64 {
	var squares float64
	for i, v := range t.Truth {
		squares += float64(image[i]-v) * float64(image[i]-v)
	}
	return 20 * math.Log10(float64(slices.Max(t.Truth))/math.Sqrt(squares/float64(len(image))))
}

func (t Tomo) facts() page.Table {
	scan, slice := t.Scan, t.Slices[t.shown()]
	beam, image := "parallel beam", fmt.Sprintf("%d × %d pixels, each %g wide", scan.Size, scan.Size, scan.Pixel)
	if scan.Fan() {
		beam = "fan beam"
	}
	if max(t.Total, len(t.Slices)) > 1 {
		image = fmt.Sprintf("slices %d:%d, of %s; below, slice %d", t.First, t.First+len(t.Slices), image, t.First+t.shown())
	}
	rows := [][]string{
		{"Scan", fmt.Sprintf("%d views from %.4g° to %.4g°, %d detector pixels, %s", len(scan.Angles),
			slices.Min(scan.Angles)*180/math.Pi, slices.Max(scan.Angles)*180/math.Pi, scan.Detectors, beam)},
		{"Axis", fmt.Sprintf("column %.2f", scan.Axis())},
		{"Method", string(t.Method)},
		{"Image", image},
		{"Attenuation", english.Figure(float64(slices.Min(slice.Image))) + " to " + english.Figure(float64(slices.Max(slice.Image)))},
		{"Noise", english.Figure(slice.Noise) + " a reading; the misfit is " + english.Figure(slice.Misfit)},
	}
	if slice.Deviation != nil {
		rows = append(rows, []string{"Deviation", english.Figure(float64(slices.Min(slice.Deviation))) + " to " + english.Figure(float64(slices.Max(slice.Deviation)))})
	}
	// Offsets below the noise of a column's mean would raise no ring.
	if slice.Rings*math.Sqrt(float64(len(scan.Angles))) > slice.Noise {
		rows = append(rows, []string{"Rings removed", "column offsets of " + english.Figure(slice.Rings)})
	}
	if slice.Levels != nil {
		rows = append(rows, []string{"Levels", shortList(slice.Levels, english.Figure)})
	}
	if len(slice.BadColumns) > 0 {
		rows = append(rows, []string{"Columns left out", shortList(slice.BadColumns, strconv.Itoa)})
	}
	if slice.Outliers > 0 {
		rows = append(rows, []string{"Weighed down", fmt.Sprintf("%d of %d readings", slice.Outliers, len(slice.Residual))})
	}
	if t.Truth != nil {
		rows = append(rows, []string{"PSNR", shortList(t.images(), func(m TomoImage) string {
			return fmt.Sprintf("%s %.1f dB", m.Name, t.peakSNR(m.Image))
		})})
	}
	return page.Table{Rows: rows}
}

func shortList[T any](items []T, text func(T) string) string {
	const most = tomo.MaxLevels
	var parts []string
	for _, item := range items[:min(most, len(items))] {
		parts = append(parts, text(item))
	}
	if len(items) > most {
		parts = append(parts, fmt.Sprintf("and %d more", len(items)-most))
	}
	return strings.Join(parts, ", ")
}

// WriteText writes a summary for a terminal. It leaves the warnings to the caller.
func (t Tomo) WriteText(w io.Writer, style Style) error {
	_, err := io.WriteString(w, tableText(t.facts(), style))
	return err
}

type tomoSliceJSON struct {
	Noise      jsonnum.Number  `json:"noise"`
	Misfit     jsonnum.Number  `json:"misfit"`
	Weight     jsonnum.Number  `json:"weight"`
	Rings      jsonnum.Number  `json:"rings"`
	Levels     jsonnum.Numbers `json:"levels"`
	BadColumns []int           `json:"bad_columns"`
	Outliers   int             `json:"outliers"`
}

// JSON returns all but the images, as a value that [WriteJSON] can encode.
func (t Tomo) JSON() any {
	result := struct {
		Format     int                       `json:"format"`
		Method     tomo.Method               `json:"method"`
		Views      int                       `json:"views"`
		Detectors  int                       `json:"detectors"`
		Axis       float64                   `json:"axis"`
		Size       int                       `json:"size"`
		Pixel      float64                   `json:"pixel"`
		First      int                       `json:"first_slice"`
		Total      int                       `json:"total_slices"`
		Slices     []tomoSliceJSON           `json:"slices"`
		PSNR       map[string]jsonnum.Number `json:"psnr,omitempty"`
		Warnings   []retrodict.Warning       `json:"warnings"`
		Provenance Provenance                `json:"provenance"`
	}{ResultFormat, t.Method, len(t.Scan.Angles), t.Scan.Detectors, t.Scan.Axis(), t.Scan.Size, t.Scan.Pixel,
		t.First, max(t.Total, len(t.Slices)), nil, map[string]jsonnum.Number{}, append([]retrodict.Warning{}, t.Warnings...), t.Provenance}
	for _, s := range t.Slices {
		result.Slices = append(result.Slices, tomoSliceJSON{jsonnum.Number(s.Noise), jsonnum.Number(s.Misfit), jsonnum.Number(s.Weight), jsonnum.Number(s.Rings), s.Levels, append([]int{}, s.BadColumns...), s.Outliers})
	}
	if t.Truth != nil {
		for _, m := range t.images() {
			result.PSNR[m.Name] = jsonnum.Number(t.peakSNR(m.Image))
		}
	}
	return result
}
