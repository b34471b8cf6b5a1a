package npy

import (
	"encoding/binary"
	"io"
	"time"
)

// WriteTimes writes an npy file of datetime64, in milliseconds.
func WriteTimes(w io.Writer, times []time.Time) error {
	counts := make([]int64, len(times))
	for k, t := range times {
		counts[k] = t.UnixMilli()
	}
	if err := writeHeader(w, "<M8[ms]", []int{len(times)}); err != nil {
		return err
	}
	return binary.Write(w, binary.LittleEndian, counts)
}
