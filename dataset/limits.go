package dataset

import (
	"errors"
	"fmt"
	"slices"
)

// Limits on what is read from a file. All are checked before memory is set aside.
const (
	// MaxEntries is the most numbers that one array may hold in memory (16 GiB).
	MaxEntries = 1 << 31
	// MaxAxes is the most axes that an array may have.
	MaxAxes = 32
	// MaxSparseSide is the most rows, or columns, of a sparse matrix.
	MaxSparseSide = 1 << 24
	// MaxNesting is the deepest that structs, cells and groups may lie inside each other.
	MaxNesting = 32
	// MaxVariables is the most variables in one file.
	MaxVariables = 10_000
	// FreeExpansion is the size in bytes that compressed data may always unpack to.
	FreeExpansion = 512 << 20
	// MaxExpansion is the most times its own size that compressed data may unpack to, beyond [FreeExpansion].
	MaxExpansion = 250
)

// The kinds of fault that a reader reports. Test for them with errors.Is.
var (
	// ErrMalformed marks a file that breaks the rules of its format, or is cut short.
	ErrMalformed = errors.New("malformed file")
	// ErrUnsupported marks a sound file that holds something which cannot be read.
	ErrUnsupported = errors.New("unsupported content")
	// ErrTooLarge marks a file past one of the limits.
	ErrTooLarge = errors.New("past a limit")
)

// fault has a kind without spelling it out in its message.
type fault struct {
	kind    error
	message string
}

func (f fault) Error() string { return f.message }
func (f fault) Unwrap() error { return f.kind }

// Malformed returns an [ErrMalformed] with the given message.
func Malformed(format string, args ...any) error {
	return fault{ErrMalformed, fmt.Sprintf(format, args...)}
}

// Unsupported returns an [ErrUnsupported] with the given message.
func Unsupported(format string, args ...any) error {
	return fault{ErrUnsupported, fmt.Sprintf(format, args...)}
}

// TooLarge returns an [ErrTooLarge] with the given message.
func TooLarge(format string, args ...any) error {
	return fault{ErrTooLarge, fmt.Sprintf(format, args...)}
}

// Count returns the number of entries in an array of this shape, or an error if it cannot be held in memory.
func Count(shape []int) (int, error) {
	if len(shape) > MaxAxes {
		return 0, TooLarge("the array has %d axes, and the limit is %d", len(shape), MaxAxes)
	}
	if slices.ContainsFunc(shape, func(length int) bool { return length < 0 }) {
		return 0, Malformed("the array's shape, %s, is negative; save the file again", ShapeString(shape))
	}
	if slices.Contains(shape, 0) {
		return 0, nil
	}
	count := 1
	for _, length := range shape {
		if length > MaxEntries/count {
			return 0, TooLarge("an array of %s is past the limit of %d numbers in memory; save a matrix that large as sparse, or as npy",
				ShapeString(shape), MaxEntries)
		}
		count *= length
	}
	return count, nil
}

// CheckExpansion refuses stored bytes that would take far more memory than any real data does.
func CheckExpansion(stored, unpacked int64) error {
	if unpacked > FreeExpansion && unpacked/MaxExpansion > stored {
		return TooLarge("%d bytes would unpack to %d MiB, past the limit of %d MiB or %d times their size; save the data sparse or without compression",
			stored, unpacked>>20, FreeExpansion>>20, MaxExpansion)
	}
	return nil
}
