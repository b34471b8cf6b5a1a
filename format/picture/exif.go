package picture

import (
	"bytes"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/retrodict/retrodict/dataset"
)

// maxMetadata is the most bytes that are kept of a colour profile, and of all other tags together.
const maxMetadata = 16 << 20

// exif is the tags of a picture that do not describe how its samples are stored.
type exif struct {
	// order stays that of the source, because a camera maker's notes cannot be converted.
	order binary.ByteOrder
	tags  tagSet
}

// describing lists the tags of a first directory that still hold for a restored picture: names, make and model,
// orientation, resolution, software, date, artist, copyright, the directories of camera and position, and Windows' notes.
var describing = []int{269, tagDescription, 271, 272, tagOrientation, tagXResolution, tagYResolution, tagResolutionUnit, 305, 306, 315, 316, 33432,
	tagEXIF, tagGPS, 40091, 40092, 40093, 40094, 40095}

// parseEXIF reads a TIFF structure. What is damaged is left out, as viewers do.
func parseEXIF(block []byte) exif {
	if file, first, err := openTIFF(section(block)); err == nil {
		if d, _, err := file.directory(first); err == nil {
			return exifOf(d)
		}
	}
	return exif{binary.LittleEndian, tagSet{}}
}

func exifOf(first *directory) exif {
	room := maxMetadata
	var read func(d *directory, numbers []int, depth int) tagSet
	read = func(d *directory, numbers []int, depth int) tagSet {
		tags := tagSet{}
		for _, number := range numbers {
			f, present := d.fields[number]
			if number == tagEXIF || number == tagGPS || number == tagInterop {
				if inner, _, err := d.file.directory(d.value(number, 0)); present && err == nil && depth < 2 {
					tags[number] = tag{inner: read(inner, slices.Sorted(maps.Keys(inner.fields)), depth+1)}
				}
			} else if present && f.length() <= room && f.kind < typeDirectory {
				tags[number], room = tag{kind: f.kind, values: d.bytes(number, f.count)}, room-f.length()
			}
		}
		return tags
	}
	e := exif{first.file.order, read(first, describing, 0)}
	if bytes.HasPrefix(e.tags[tagDescription].values, []byte(`{"shape":`)) { // tifffile's note of how it stored the samples
		delete(e.tags, tagDescription)
	}
	return e
}

func (e exif) layout() tiffLayout { return tiffLayout{e.order, 4} }

// block returns the TIFF structure, or nil if there are no tags.
func (e exif) block() []byte {
	if len(e.tags) == 0 {
		return nil
	}
	head := e.layout().header()
	return append(head, e.layout().directory(e.tags, len(head), 0)...)
}

// number returns a tag's short or rational value, or the fallback.
func (e exif) number(number int, fallback float64) float64 {
	switch t := e.tags[number]; {
	case t.kind == typeRational && len(t.values) == 8 && e.order.Uint32(t.values[4:]) != 0:
		return float64(e.order.Uint32(t.values)) / float64(e.order.Uint32(t.values[4:]))
	case (t.kind == typeShort || t.kind == typeLong) && len(t.values) == typeSizes[t.kind]:
		return float64(word(t.values, len(t.values), e.order))
	}
	return fallback
}

// setResolution states x/divisor and y/divisor pixels to the unit.
func (e exif) setResolution(x, y, divisor, unit int) {
	l := e.layout()
	e.tags[tagXResolution], e.tags[tagYResolution] = l.numbers(typeRational, x, divisor), l.numbers(typeRational, y, divisor)
	e.tags[tagResolutionUnit] = l.numbers(typeShort, unit)
}

// pixelsPerMetre returns the resolution, if it has a unit.
func (e exif) pixelsPerMetre() (x, y float64, ok bool) {
	units := map[float64]float64{perInch: 1 / 0.0254, perCentimetre: 100}[e.number(tagResolutionUnit, perInch)]
	x, y = units*e.number(tagXResolution, 0), units*e.number(tagYResolution, 0)
	return x, y, x >= 1 && y >= 1
}

// beyondResolution returns the TIFF structure if it says more than a PNG's or JPEG's own field for the resolution can.
func (e exif) beyondResolution() []byte {
	if _, _, ok := e.pixelsPerMetre(); ok && len(e.tags) == 3 && e.tags[tagResolutionUnit].kind != 0 {
		return nil
	}
	return e.block()
}

// describe turns a picture upright and gives it its tags. It drops a profile for other colours than the picture now has.
func describe(p *dataset.Picture, e exif) *dataset.Picture {
	orientation := int(e.number(tagOrientation, 1))
	if delete(e.tags, tagOrientation); orientation >= 5 && orientation <= 8 {
		e.tags.swap(tagXResolution, tagYResolution)
		e.tags[tagEXIF].inner.swap(tagEXIFWidth, tagEXIFHeight)
	}
	p.Metadata.EXIF = e.block()
	const spaceAt = 16
	space := map[int]string{1: "GRAY", 3: "RGB "}[len(p.Planes)]
	if profile := p.Metadata.Profile; len(profile) < spaceAt || !bytes.HasPrefix(profile[spaceAt:], []byte(space)) {
		p.Metadata.Profile = nil
	}
	return upright(p, orientation)
}

func (tags tagSet) swap(a, b int) {
	if tags[a].kind != 0 && tags[b].kind != 0 {
		tags[a], tags[b] = tags[b], tags[a]
	}
}
