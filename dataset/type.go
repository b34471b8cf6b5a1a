package dataset

// Type is the type that a file stores entries as. In memory, all numbers are float64.
type Type uint8

// The types of entries.
const (
	Float64 Type = iota
	Float32
	Float16
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Bool
	// Text is an array of words.
	Text
	// Other is what can be listed but not read: complex numbers, objects, records.
	Other
)

// String returns the name that NumPy has for a type of numbers.
func (t Type) String() string {
	return [...]string{"float64", "float32", "float16", "int8", "int16", "int32", "int64",
		"uint8", "uint16", "uint32", "uint64", "bool", "text", "other"}[t]
}

// Size returns the bytes that one number takes in a file, and 0 for what is not a number.
func (t Type) Size() int { return [...]int{8, 4, 2, 1, 2, 4, 8, 1, 2, 4, 8, 1, 0, 0}[t] }

// Numeric reports whether entries of this type are real numbers.
func (t Type) Numeric() bool { return t < Text }
