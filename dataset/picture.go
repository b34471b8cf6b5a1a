package dataset

import "fmt"

// Depth is how a picture's file stores each sample.
type Depth int

// The depths of pictures. Whole numbers are scaled to [0, 1] in memory; all others keep their values.
const (
	DepthFloat Depth = 0
	Depth8     Depth = 8
	Depth16    Depth = 16
)

// FullScale is the stored number that stands for 1 in memory.
func (d Depth) FullScale() float32 {
	if d == DepthFloat {
		return 1
	}
	return float32(int(1)<<d - 1)
}

func (d Depth) String() string {
	if d == DepthFloat {
		return "float"
	}
	return fmt.Sprintf("%d-bit", int(d))
}

// Picture is a grey or colour image. Each plane holds Height rows of Width samples, the top row first.
type Picture struct {
	Width, Height int
	// Planes has one plane for grey, or three for red, green and blue. They are not multiplied by Alpha.
	Planes [][]float32
	// Alpha is the opacity, or nil if the picture has none.
	Alpha []float32
	// Depth is that of the file that the picture came from, and of the file that it is written to.
	Depth Depth
	// Metadata is what the file said beside the samples. It is written again with them.
	Metadata Metadata
}

// Metadata describes a picture in a form that no one file format owns.
type Metadata struct {
	// Profile is the ICC colour profile.
	Profile []byte
	// EXIF is a TIFF structure without samples: the camera's data, the resolution and ImageJ's description.
	// It has no orientation, since the samples are upright.
	EXIF []byte
	// PNGColour holds, by name, the chunks of a PNG that state its colour space without a profile.
	PNGColour map[string][]byte
}

// NewPicture returns a black picture. One to four channels mean grey, grey with alpha, colour, and colour with alpha.
func NewPicture(width, height, channels int, depth Depth) *Picture {
	p := &Picture{Width: width, Height: height, Depth: depth}
	if channels%2 == 0 {
		p.Alpha = make([]float32, width*height)
		channels--
	}
	for range channels {
		p.Planes = append(p.Planes, make([]float32, width*height))
	}
	return p
}

// Channels returns the planes, followed by Alpha if there is one. They share the picture's memory.
func (p *Picture) Channels() [][]float32 {
	if p.Alpha == nil {
		return p.Planes
	}
	return append(p.Planes[:len(p.Planes):len(p.Planes)], p.Alpha)
}

// Check returns an error unless the picture is grey or colour and its planes have its size.
func (p *Picture) Check() error {
	if p.Width < 1 || p.Height < 1 {
		return fmt.Errorf("the picture is empty: %d × %d pixels", p.Width, p.Height)
	}
	if len(p.Planes) != 1 && len(p.Planes) != 3 {
		return fmt.Errorf("the picture has %d planes; it needs 1 for grey or 3 for colour", len(p.Planes))
	}
	if p.Depth != DepthFloat && p.Depth != Depth8 && p.Depth != Depth16 {
		return fmt.Errorf("the picture's depth is %d; it must be Depth8, Depth16 or DepthFloat", int(p.Depth))
	}
	for _, channel := range p.Channels() {
		if len(channel)%p.Width != 0 || len(channel)/p.Width != p.Height {
			return fmt.Errorf("a plane of the picture has %d samples, not %d × %d", len(channel), p.Width, p.Height)
		}
	}
	return nil
}

// Array returns the samples as they are in memory, with the shape (Height, Width) for grey
// and (Height, Width, channels) otherwise.
func (p *Picture) Array() *Array {
	channels := p.Channels()
	a := &Array{Shape: []int{p.Height, p.Width}, Data: make([]float64, p.Height*p.Width*len(channels))}
	if len(channels) > 1 {
		a.Shape = append(a.Shape, len(channels))
	}
	for c, channel := range channels {
		for i, v := range channel {
			a.Data[i*len(channels)+c] = float64(v)
		}
	}
	return a
}

// PictureOf turns an array of the shape (height, width) or (height, width, 1 to 4) into a picture of [DepthFloat].
func PictureOf(a *Array) (*Picture, error) {
	channels := 1
	if len(a.Shape) == 3 {
		channels = a.Shape[2]
	}
	if len(a.Shape) < 2 || len(a.Shape) > 3 || channels < 1 || channels > 4 || a.Shape[0] < 1 || a.Shape[1] < 1 {
		return nil, fmt.Errorf("an array of the shape %v is no picture: it needs (height, width) or (height, width, 1 to 4 channels)", a.Shape)
	}
	height, width := a.Shape[0], a.Shape[1]
	if len(a.Data) != height*width*channels {
		return nil, fmt.Errorf("the array of the shape %v is sparse or incomplete: save the picture as a full array", a.Shape)
	}
	p := NewPicture(width, height, channels, DepthFloat)
	for c, channel := range p.Channels() {
		for i := range channel {
			channel[i] = float32(a.Data[i*channels+c])
		}
	}
	return p, nil
}
