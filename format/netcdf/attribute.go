package netcdf

import (
	"context"
	"strings"
	"unsafe"
)

// maxAttribute is the most entries of an attribute that is looked at.
const maxAttribute = 1 << 16

// Attribute returns the text, or the numbers, of a variable's attribute. An empty name means the file's own attributes.
// Both are empty if there is no such attribute.
func (f *File) Attribute(name, attribute string) (text string, numbers []float64) {
	v := variable{Group: f.id, ID: global}
	if name != "" {
		var err error
		if v, err = f.find(name); err != nil || v.Broken {
			return "", nil
		}
	}
	got, _ := f.do(context.Background(), request{Action: readAttribute, Variable: v, Attribute: attribute}, nil)
	return got.Text, got.Numbers
}

func (f *File) attribute(v variable, name string) (text string, numbers []float64) {
	var kind int32
	var length uint
	if f.lib.inqAtt(v.Group, v.ID, name, &kind, &length) != 0 || length == 0 || length > maxAttribute {
		return "", nil
	}
	switch kind {
	case ncChar:
		letters := make([]byte, length+1)
		if f.lib.getAttText(v.Group, v.ID, name, &letters[0]) == 0 {
			return goString(&letters[0]), nil
		}
	case ncString:
		texts := make([]*byte, length)
		if f.lib.getAttString(v.Group, v.ID, name, &texts[0]) == 0 {
			return f.takeStrings(texts)[0], nil
		}
	default:
		numbers = make([]float64, length)
		if f.lib.getAttDouble(v.Group, v.ID, name, &numbers[0]) == 0 {
			return "", numbers
		}
	}
	return "", nil
}

// takeStrings copies strings that the library allocated, and frees them.
func (f *File) takeStrings(texts []*byte) []string {
	words := make([]string, len(texts))
	for i, text := range texts {
		words[i] = goString(text)
	}
	f.lib.freeString(uint(len(texts)), &texts[0])
	return words
}

// goString copies a C string, without the spaces that Fortran pads it with.
func goString(text *byte) string {
	length := 0
	for text != nil && *(*byte)(unsafe.Add(unsafe.Pointer(text), length)) != 0 {
		length++
	}
	return strings.TrimSpace(string(unsafe.Slice(text, length)))
}
