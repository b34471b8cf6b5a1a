package report

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"io"
	"strings"

	"golang.org/x/image/draw"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/deblur"
	"github.com/retrodict/retrodict/format/picture"
	"github.com/retrodict/retrodict/internal/english"
	"github.com/retrodict/retrodict/internal/jsonnum"
	"github.com/retrodict/retrodict/internal/page"
)

// Deblur presents a restored picture.
type Deblur struct {
	Blurred *dataset.Picture
	*deblur.Result
	// Truth, if known, scores the result.
	Truth      *deblur.Simulation
	Provenance Provenance
}

// scores returns the PSNR before and after.
func (d Deblur) scores() (before, after float64) {
	reach := max(d.Truth.Kernel.Width, d.Truth.Kernel.Height) / 4
	return deblur.PSNR(d.Blurred, d.Truth.Sharp, reach), deblur.PSNR(d.Picture, d.Truth.Sharp, reach)
}

// noise returns the noise's deviation in the counts that the file stores.
func (d Deblur) noise() float64 { return d.Noise * float64(d.Picture.Depth.FullScale()) }

func (d Deblur) facts() page.Table {
	p, origin := d.Picture, "given"
	if d.Blind {
		origin = "estimated"
	}
	channels := [...]string{1: "grey", "grey with alpha", "colour", "colour with alpha"}[len(p.Channels())]
	rows := [][]string{
		{"Picture", fmt.Sprintf("%d × %d, %s, %v", p.Width, p.Height, channels, p.Depth)},
		{"Kernel", fmt.Sprintf("%d × %d, %s", d.Kernel.Width, d.Kernel.Height, origin)},
		{"Method", d.Method.String()},
	}
	if d.Gamma > 1 {
		rows = append(rows, []string{"Tone curve", fmt.Sprintf("undone for the deblurring, as a gamma of %g", d.Gamma)})
	}
	if d.Emission {
		rows = append(rows, []string{"Scene", "points and filaments on a dark background"})
	}
	if d.Noise > 0 {
		noise := english.Figure(d.noise())
		if p.Depth != dataset.DepthFloat {
			noise += fmt.Sprintf(" of %.0f", p.Depth.FullScale())
		}
		if d.Method == deblur.MAP {
			noise += ", assumed"
		}
		rows = append(rows, []string{"Noise", noise}, []string{"Weighed down", fmt.Sprintf("%.2f%% of the pixels", 100*d.Misfit())})
	}
	if d.Truth != nil {
		before, after := d.scores()
		rows = append(rows, []string{"PSNR", fmt.Sprintf("%.1f dB before, %.1f dB after", before, after)})
	}
	return page.Table{Rows: rows}
}

// WriteText writes a summary for a terminal. It leaves the warnings to the caller.
func (d Deblur) WriteText(w io.Writer, style Style) error {
	_, err := io.WriteString(w, tableText(d.facts(), style))
	return err
}

// JSON returns all but the pictures, as a value that [WriteJSON] can encode.
func (d Deblur) JSON() any {
	type kernel struct {
		Width     int       `json:"width"`
		Height    int       `json:"height"`
		Estimated bool      `json:"estimated"`
		Taps      []float32 `json:"taps"`
	}
	result := struct {
		Format     int                       `json:"format"`
		Method     string                    `json:"method"`
		Width      int                       `json:"width"`
		Height     int                       `json:"height"`
		Channels   int                       `json:"channels"`
		Depth      string                    `json:"depth"`
		Noise      jsonnum.Number            `json:"noise"`
		Weight     jsonnum.Number            `json:"weight"`
		Gamma      jsonnum.Number            `json:"gamma"`
		Emission   bool                      `json:"emission"`
		Misfit     jsonnum.Number            `json:"misfit"`
		PSNR       map[string]jsonnum.Number `json:"psnr,omitempty"`
		Kernel     kernel                    `json:"kernel"`
		Warnings   []retrodict.Warning       `json:"warnings"`
		Provenance Provenance                `json:"provenance"`
	}{
		Format: ResultFormat, Method: d.Method.String(),
		Width: d.Picture.Width, Height: d.Picture.Height, Channels: len(d.Picture.Channels()), Depth: d.Picture.Depth.String(),
		Noise: jsonnum.Number(d.noise()), Weight: jsonnum.Number(d.Weight / float64(d.Picture.Depth.FullScale())), Misfit: jsonnum.Number(d.Misfit()),
		Gamma: jsonnum.Number(d.Gamma), Emission: d.Emission,
		Kernel:   kernel{d.Kernel.Width, d.Kernel.Height, d.Blind, d.Kernel.Taps},
		Warnings: append([]retrodict.Warning{}, d.Warnings...), Provenance: d.Provenance,
	}
	if d.Truth != nil {
		before, after := d.scores()
		result.PSNR = map[string]jsonnum.Number{"before": jsonnum.Number(before), "after": jsonnum.Number(after)}
	}
	return result
}

// WriteHTML writes [Deblur.Page].
func (d Deblur) WriteHTML(w io.Writer) error { return d.page().Write(w) }

// page returns the pictures before and after, the kernel, and the pixels that did not fit the model.
func (d Deblur) page() page.Page {
	white := deblur.White(d.Picture)
	before, after := picture.Image(deblur.Scaled(d.Blurred, white)), picture.Image(deblur.Scaled(d.Picture, white))
	pair := func(view func(image.Image) image.Image) page.Row {
		opaque := d.Picture.Alpha == nil
		return page.Row{page.Picture{Title: "Before", Image: view(before), Photo: opaque}, page.Picture{Title: "After", Image: view(after), Photo: opaque}}
	}
	var overview, detail []page.Block
	var cautions page.Cautions
	for _, warning := range d.Warnings {
		cautions = append(cautions, warning.Message)
	}
	if cautions != nil {
		overview = append(overview, cautions)
	}
	overview = append(overview, pair(fitToPage), d.facts())
	if max(d.Picture.Width, d.Picture.Height) > 2*detailSide {
		detail = []page.Block{pair(middleOf)}
	}
	side := max(d.Kernel.Width, d.Kernel.Height, 9) + 6
	kernels := page.Row{kernelPicture("Kernel", d.Kernel, side)}
	if d.Truth != nil {
		kernels = append(kernels, kernelPicture("True kernel", d.Truth.Kernel, side))
	}
	kernels = append(kernels, page.Picture{
		Title: "Pixels that did not fit", Image: d.misfitMap(before),
		Caption: "Red pixels were weighed down: saturated lights, stuck pixels, and parts that follow another blur.",
	})
	origin := page.Table{Rows: [][]string{{"version", cmp.Or(d.Provenance.Version, "not recorded")}}}
	for _, input := range d.Provenance.Inputs {
		origin.Rows = append(origin.Rows, []string{input.Role, strings.TrimSuffix(input.Path+":"+input.Name, ":")}, []string{"its SHA-256", input.SHA256})
	}
	return page.Page{
		Title: "Deblurring",
		Sections: []page.Section{
			{Title: "Before and after", Blocks: overview},
			{Title: "The middle, pixel for pixel", Blocks: detail},
			{Title: "The blur", Blocks: []page.Block{kernels}},
			{Title: provenanceTitle, Blocks: []page.Block{origin}},
		},
		Footer: strings.TrimSpace("Made by retrodict "+d.Provenance.Version) + ".",
	}
}

const (
	pageSide   = 1400 // pixels, the most that a page keeps of a picture's longer side
	detailSide = 480
)

func fitToPage(m image.Image) image.Image {
	size := m.Bounds().Size()
	longer := max(size.X, size.Y)
	if longer <= pageSide {
		return m
	}
	small := image.NewRGBA(image.Rect(0, 0, max(1, size.X*pageSide/longer), max(1, size.Y*pageSide/longer)))
	draw.BiLinear.Scale(small, small.Rect, m, m.Bounds(), draw.Src, nil)
	return small
}

func middleOf(m image.Image) image.Image {
	size := m.Bounds().Size()
	part := image.NewRGBA(image.Rect(0, 0, min(size.X, detailSide), min(size.Y, detailSide)))
	draw.Draw(part, part.Rect, m, size.Sub(part.Rect.Size()).Div(2), draw.Src)
	return part
}

func kernelPicture(title string, k deblur.Kernel, side int) page.Picture {
	frame := image.NewGray(image.Rect(0, 0, side, side))
	draw.Draw(frame, frame.Rect, picture.Image(k.Picture()), image.Pt(k.Width/2-side/2, k.Height/2-side/2), draw.Src)
	return page.Picture{Title: title, Image: frame, Pixelated: true, Caption: fmt.Sprintf("What became of one point of light, in a frame of %d × %[1]d pixels.", side)}
}

// misfitMap paints the weights over a dim copy of the picture. Where it is reduced, the least weight shows.
func (d Deblur) misfitMap(blurred image.Image) image.Image {
	w, h := d.Picture.Width, d.Picture.Height
	cell := (max(w, h) + pageSide/2 - 1) / (pageSide / 2)
	m := image.NewRGBA(image.Rect(0, 0, (w+cell-1)/cell, (h+cell-1)/cell))
	for y := 0; y < h; y += cell {
		for x := 0; x < w; x += cell {
			least := float32(1)
			for j := y; j < min(y+cell, h); j++ {
				for _, weight := range d.Fit[j*w+x : j*w+min(x+cell, w)] {
					least = min(least, weight)
				}
			}
			grey := color.GrayModel.Convert(blurred.At(x, y)).(color.Gray).Y / 2
			shade := color.RGBA{grey, grey, grey, 255}
			if least < 0.5 {
				shade = color.RGBA{255, 60, 40, 255}
			}
			m.SetRGBA(x/cell, y/cell, shade)
		}
	}
	return m
}
