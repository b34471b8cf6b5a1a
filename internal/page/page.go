// Package page builds one-file HTML pages from text, tables, plots and pictures.
package page

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"strings"

	"github.com/retrodict/retrodict/internal/english"
)

//go:embed page.css
var styleSheet string

// Page is one HTML file that needs no other, runs no script, and suits screens of any width and paper.
// Every string in it is shown as text, never as markup.
type Page struct {
	Title, Subtitle string
	// Lead is a sentence or two under the title.
	Lead     string
	Sections []Section
	Footer   string
}

// Section is a heading and what stands under it. One without blocks is left out.
type Section struct {
	Title  string
	Blocks []Block
}

// Block is a part of a section: [Paragraph], [Heading], [Verdict], [Signatures], [Cautions], [Code], [Cards], [Table], [Plot], [Map], [Picture], [Row], [Pairs] or [Folded].
type Block interface{ render(m *markup) }

// Write writes the page as HTML.
func (p Page) Write(w io.Writer) error {
	var m markup
	m.put(`<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>%s</title>
<style>%s</style></head>
<body><main><header><h1>%[1]s</h1>`, p.Title, trusted(styleSheet))
	m.element("p", "subtitle", p.Subtitle)
	m.element("p", "lead", p.Lead)
	m.put("</header>\n")
	for _, section := range p.Sections {
		if len(section.Blocks) == 0 {
			continue
		}
		m.put("<section>")
		m.element("h2", "", section.Title)
		m.blocks(section.Blocks)
		m.put("</section>\n")
	}
	m.element("footer", "", strings.TrimSpace(p.Footer+" "+m.credit))
	m.put("</main></body></html>\n")
	if m.err != nil {
		return m.err
	}
	_, err := m.html.WriteTo(w)
	return err
}

// markup collects HTML.
type markup struct {
	html bytes.Buffer
	err  error
	// traced holds the coastlines that were drawn, and credit is then their source.
	traced []string
	credit string
}

// trusted is text that put must not escape.
type trusted string

// put appends as Printf does, with every string argument escaped.
func (m *markup) put(format string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = html.EscapeString(english.Printable(text))
		}
	}
	fmt.Fprintf(&m.html, format, args...)
}

// element appends an element that holds text, unless there is none.
func (m *markup) element(tag, class, text string) {
	switch {
	case text == "":
	case class == "":
		m.put("<%s>%s</%[1]s>", tag, text)
	default:
		m.put(`<%s class="%s">%s</%[1]s>`, tag, class, text)
	}
}

func (m *markup) blocks(blocks []Block) {
	for _, block := range blocks {
		block.render(m)
		m.put("\n")
	}
}

// Paragraph is running text.
type Paragraph string

func (p Paragraph) render(m *markup) { m.element("p", "", string(p)) }

// Heading opens a part of a section.
type Heading string

func (h Heading) render(m *markup) { m.element("h3", "part", string(h)) }

// Verdict is the one statement that stands above all others.
type Verdict string

func (v Verdict) render(m *markup) { m.element("p", "verdict", string(v)) }

// Signatures are places to sign on paper.
type Signatures []struct{ Role, Name string }

func (s Signatures) render(m *markup) {
	m.put(`<div class="row signatures">`)
	for _, signer := range s {
		m.put(`<div><span>%s</span> %s<div>Date and signature</div></div>`, signer.Role, signer.Name)
	}
	m.put("</div>")
}

// Code is text whose lines and spaces are kept.
type Code string

func (c Code) render(m *markup) { m.element("pre", "", string(c)) }

// Cautions is a list that the reader must not miss.
type Cautions []string

func (c Cautions) render(m *markup) {
	if len(c) == 0 {
		return
	}
	m.put(`<ul class="cautions">`)
	for _, item := range c {
		m.element("li", "", item)
	}
	m.put("</ul>")
}

// Card is one headline figure.
type Card struct {
	Label, Value, Unit string
	// Notes stand under the value, one a line.
	Notes []string
}

// Cards stand side by side.
type Cards []Card

func (c Cards) render(m *markup) {
	m.put(`<div class="cards">`)
	for _, card := range c {
		m.put(`<div class="card">`)
		m.element("div", "label", card.Label)
		m.put(`<div class="value">%s <span>%s</span></div>`, card.Value, card.Unit)
		for _, note := range card.Notes {
			m.element("div", "note", note)
		}
		m.put("</div>")
	}
	m.put("</div>")
}

// Row puts its blocks side by side, up to three, where the page is wide enough.
type Row []Block

func (r Row) render(m *markup) {
	if len(r) == 4 {
		Pairs(r).render(m)
	} else {
		m.abreast("row", r)
	}
}

// Pairs is a [Row] of up to two blocks abreast.
type Pairs []Block

func (p Pairs) render(m *markup) { m.abreast("row pairs", p) }

func (m *markup) abreast(class string, blocks []Block) {
	if len(blocks) > 0 {
		m.put(`<div class="%s">`, class)
		m.blocks(blocks)
		m.put("</div>")
	}
}

// Folded hides its blocks on screen until the reader opens its summary.
type Folded struct {
	Summary string
	Blocks  []Block
}

func (f Folded) render(m *markup) {
	m.put("<details><summary>%s</summary>", f.Summary)
	m.blocks(f.Blocks)
	m.put("</details>")
}

// Picture is an image, stored in the page and scaled to the width it is given.
type Picture struct {
	Title, Caption string
	Image          image.Image
	// Pixelated keeps the pixels of a small image sharp when it is enlarged.
	Pixelated bool
	// Photo stores the image as JPEG, which is much smaller, in place of PNG.
	Photo bool
}

func (p Picture) render(m *markup) {
	class := "smooth"
	if p.Pixelated {
		class = "pixelated"
	}
	m.put("<figure>")
	m.element("h3", "", p.Title)
	m.put(`<img class="%s" alt="%s" src="%s">`, class, p.Title, m.embed(p.Image, p.Photo))
	m.element("figcaption", "", p.Caption)
	m.put("</figure>")
}

// embed returns a picture as a data URL.
func (m *markup) embed(picture image.Image, photo bool) trusted {
	var encoded bytes.Buffer
	var err error
	kind := "png"
	if photo {
		kind, err = "jpeg", jpeg.Encode(&encoded, picture, &jpeg.Options{Quality: 92})
	} else {
		err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&encoded, picture)
	}
	if err != nil {
		m.err = err
	}
	return trusted("data:image/" + kind + ";base64," + base64.StdEncoding.EncodeToString(encoded.Bytes()))
}
