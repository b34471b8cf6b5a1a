package picture

import "github.com/retrodict/retrodict/dataset"

// upright turns and mirrors a picture as the orientation tag of EXIF and TIFF, from 1 to 8, asks.
func upright(p *dataset.Picture, orientation int) *dataset.Picture {
	if orientation < 2 || orientation > 8 {
		return p
	}
	// The upright pixel (x, y) is stored at origin + x·across + y·down.
	width, height, origin, across, down := p.Width, p.Height, 0, 1, p.Width
	if orientation >= 5 {
		width, height, across, down = height, width, down, across
	}
	corner := (orientation - 1) % 4
	if corner == 1 || corner == 2 {
		origin, across = origin+(width-1)*across, -across
	}
	if corner == 2 || corner == 3 {
		origin, down = origin+(height-1)*down, -down
	}
	turned := dataset.NewPicture(width, height, len(p.Channels()), p.Depth)
	turned.Metadata = p.Metadata
	for c, dst := range turned.Channels() {
		src := p.Channels()[c]
		eachRow(height, func(y int) {
			for x := range width {
				dst[y*width+x] = src[origin+x*across+y*down]
			}
		})
	}
	return turned
}
