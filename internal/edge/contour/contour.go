// Package contour adds to the prior of package edge the belief that edges run on smoothly.
//
// Total variation lets go of a pixel on an edge in every direction, so noise makes edges ragged. Where the gradients
// around a pixel agree in direction, this package restores a high precision along the edge, and leaves it low across.
package contour

import (
	"github.com/retrodict/retrodict/internal/edge"
	"github.com/retrodict/retrodict/internal/kernel/vec"
)

// Where gradients agree fully, the precision along an edge is strength/slack times that across it.
const strength, slack = 5, 0.3

// reaches are the steps of the smoothing, which together average the directions over about 2.6 pixels each way.
var reaches = [...]int{1, 2, 3}

// Prior is an [edge.Prior] with a further precision in each cell of 2 × 2 pixels. A cell has the index of its
// top left pixel, and its gradient is the pair of differences along its falling and its rising diagonal.
type Prior struct {
	*edge.Prior
	// Faint, if positive, doubles the weight of total variation where the gradients around a pixel are well below it.
	// Otherwise the contours that noise draws on a plateau would be followed, and grow into worms.
	Faint float64

	width, cells int
	// The arrays of cells have a margin of zeros on both sides, which the smoothing and the border pixels read.
	margin                 int
	falling, mixed, rising []float32
	down, up               []float32
	// inside is 0 for the cells that would join the end of a row to the start of the next.
	inside []float32
}

// NewPrior returns the prior of an image. Set Weight and call [Prior.Adapt] before its first product.
func NewPrior(width, height int) *Prior {
	p := &Prior{Prior: edge.NewPrior(width, height, 1), width: width, cells: max(0, width*(height-1)-1)}
	p.margin = (reaches[len(reaches)-1]*width + 16) &^ 15
	for _, field := range []*[]float32{&p.falling, &p.mixed, &p.rising, &p.down, &p.up} {
		*field = make([]float32, width*height+2*p.margin)
	}
	p.inside = make([]float32, p.cells)
	vec.Fill(p.inside, 1)
	for i := width - 1; i < p.cells; i += width {
		p.inside[i] = 0
	}
	return p
}

// at returns the cells of a field, shifted by some places.
func (p *Prior) at(field []float32, shift int) []float32 { return field[p.margin+shift:][:p.cells] }

// Adapt is [edge.Prior.Adapt], and also follows the contours of u.
func (p *Prior) Adapt(u []float32, certainty float64) {
	p.Prior.Adapt(u, certainty)
	if p.cells == 0 {
		return
	}
	w, falling, mixed, rising := p.width, p.at(p.falling, 0), p.at(p.mixed, 0), p.at(p.rising, 0)
	moments(falling, mixed, rising, p.inside, u, u[1:], u[w:], u[w+1:])
	for _, field := range [][]float32{p.falling, p.mixed, p.rising} {
		for _, reach := range reaches {
			smooth(p.at(p.down, 0), p.at(field, -reach), p.at(field, 0), p.at(field, reach))
			smooth(p.at(field, 0), p.at(p.down, -reach*w), p.at(p.down, 0), p.at(p.down, reach*w))
		}
	}
	if p.Faint > 0 {
		// A cell's two diagonal differences have twice the squared gradient between them.
		factors, squares := p.at(p.down, 0), p.at(p.up, 0)
		vec.Fill(squares, float32(2*p.Faint*p.Faint))
		vec.Add(factors, falling, rising)
		vec.Add(factors, factors, squares)
		vec.Div(factors, squares, factors)
		vec.Shift(factors, 1, factors)
		p.Modulate(factors)
	}
	orient(falling, mixed, rising, p.inside, u, u[1:], u[w:], u[w+1:], float32(strength*p.Weight), float32(1/certainty), slack)
}

// AddProduct adds the prior's precision matrix times u to dst.
func (p *Prior) AddProduct(dst, u []float32) {
	p.Prior.AddProduct(dst, u)
	if w := p.width; p.cells > 0 {
		flux(p.at(p.down, 0), p.at(p.up, 0), p.at(p.falling, 0), p.at(p.mixed, 0), p.at(p.rising, 0), u, u[1:], u[w:], u[w+1:])
		p.collect(dst, p.down, p.up, -1)
	}
}

// AddDiagonal adds the diagonal of the prior's precision matrix to dst.
func (p *Prior) AddDiagonal(dst []float32) {
	p.Prior.AddDiagonal(dst)
	p.collect(dst, p.falling, p.rising, 1)
}

func (p *Prior) collect(dst, falling, rising []float32, sign float32) {
	m, w := p.margin, p.width
	addCorners(dst, falling[m-w-1:], rising[m-1:], falling[m:], rising[m-w:], sign)
}
