package netcdf

import (
	"bytes"
	"encoding/binary"
	"io"

	"github.com/retrodict/retrodict/dataset"
)

const hdf5Signature = "\x89HDF\r\n\x1a\n"

// checkHDF5Length refuses a file that is shorter than its superblock records, for which the library has only "HDF error".
func checkHDF5Length(content *io.SectionReader) error {
	block := make([]byte, 52)
	if _, err := content.ReadAt(block, 0); err != nil || !bytes.HasPrefix(block, []byte(hdf5Signature)) || block[8] > 3 {
		return nil
	}
	// These are the places of the size of an address, and of the end of the file, in each version of the superblock.
	addressSize, end := []int{13, 13, 9, 9}[block[8]], []int{40, 44, 28, 28}[block[8]]
	if length := int64(binary.LittleEndian.Uint64(block[end:])); block[addressSize] == 8 && length > content.Size() {
		return dataset.Malformed("the file is cut short, with %d of its %d bytes; copy or save it again", content.Size(), length)
	}
	return nil
}
