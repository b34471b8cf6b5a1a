package netcdf

import (
	"math"
	"strings"

	"github.com/retrodict/retrodict/dataset"
)

// defaultFills holds what netcdf.h writes where a variable was given nothing.
var defaultFills = map[dataset.Type]float64{
	dataset.Int8: -math.MaxInt8, dataset.Int16: -math.MaxInt16, dataset.Int32: -math.MaxInt32, dataset.Int64: 1 - math.MaxInt64,
	dataset.Uint8: math.MaxUint8, dataset.Uint16: math.MaxUint16, dataset.Uint32: math.MaxUint32, dataset.Uint64: math.MaxUint64 - 1,
	dataset.Float32: 9.9692099683868690e+36, dataset.Float64: 9.9692099683868690e+36,
}

// unpack applies the attributes that the NetCDF conventions define for stored numbers.
func (f *File) unpack(v variable, data []float64) {
	if f.isMAT {
		return
	}
	text, _ := f.attribute(v, "_Unsigned")
	unsigned := strings.EqualFold(text, "true") && v.Type >= dataset.Int8 && v.Type <= dataset.Int64
	asStored := func(value float64) float64 {
		if v.Type == dataset.Float32 {
			return float64(float32(value))
		} else if unsigned && value < 0 {
			return value + math.Ldexp(1, 8*v.Type.Size())
		}
		return value
	}
	for i := 0; i < len(data) && unsigned; i++ {
		data[i] = asStored(data[i])
	}
	_, absent := f.attribute(v, "_FillValue")
	if absent == nil && !unsigned && f.hasDefaultFill(v) {
		absent = []float64{defaultFills[v.Type]}
	}
	_, missing := f.attribute(v, "missing_value")
	for _, mark := range append(absent, missing...) {
		mark = asStored(mark)
		for i, value := range data {
			if value == mark {
				data[i] = math.NaN()
			}
		}
	}

	_, scale := f.attribute(v, "scale_factor")
	_, offset := f.attribute(v, "add_offset")
	factor, shift := append(scale, 1)[0], append(offset, 0)[0]
	packed := scale != nil || offset != nil
	low, high, inFloats := f.validRange(v)
	// A range in floats on packed whole numbers is of what they unpack to, as NOAA's reanalyses write it.
	if packed && inFloats && v.Type > dataset.Float16 {
		low, high = (low-shift)/factor, (high-shift)/factor
		low, high = math.Round(min(low, high)), math.Round(max(low, high))
	} else if !math.IsInf(low, 0) && !math.IsInf(high, 0) {
		low, high = asStored(low), asStored(high)
	} else if !math.IsInf(low, 0) {
		low = asStored(low)
	} else {
		high = asStored(high)
	}
	for i := 0; i < len(data) && (!math.IsInf(low, 0) || !math.IsInf(high, 0)); i++ {
		if data[i] < low || data[i] > high {
			data[i] = math.NaN()
		}
	}
	for i := 0; i < len(data) && packed; i++ {
		data[i] = data[i]*factor + shift
	}
}

// hasDefaultFill reports whether the type's default fill marks a gap. Plain HDF5 knows no such mark, and there
// the largest whole number is what a saturated detector counts. Bytes have one only if the variable was filled.
func (f *File) hasDefaultFill(v variable) bool {
	if v.Type <= dataset.Float32 {
		return true
	}
	var unfilled int32
	if v.Type.Size() == 1 {
		f.lib.inqVarFill(v.Group, v.ID, &unfilled, nil)
	}
	return unfilled == 0 && (len(v.Dimensions) == 0 || v.Dimensions[0] != "")
}

// validRange returns the least and the greatest valid number, which may be infinite, and whether they are stored as floats.
func (f *File) validRange(v variable) (low, high float64, inFloats bool) {
	const ncFloat, ncDouble = 5, 6
	low, high = math.Inf(-1), math.Inf(1)
	for _, name := range [...]string{"valid_min", "valid_max", "valid_range"} {
		switch _, ends := f.attribute(v, name); {
		case name == "valid_min" && len(ends) == 1:
			low = ends[0]
		case name == "valid_max" && len(ends) == 1:
			high = ends[0]
		case name == "valid_range" && len(ends) == 2:
			low, high = ends[0], ends[1]
		default:
			continue
		}
		var kind int32
		f.lib.inqAtt(v.Group, v.ID, name, &kind, new(uint))
		inFloats = kind == ncFloat || kind == ncDouble
	}
	return low, high, inFloats
}
