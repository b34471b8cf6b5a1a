package raw

import (
	"archive/zip"
	"io"

	"github.com/klauspost/compress/flate"

	"github.com/retrodict/retrodict/dataset"
)

// OpenZip opens a zip archive whose members, each and together, stay within the limits on unpacking.
func OpenZip(r io.ReaderAt, size int64) (*zip.Reader, error) {
	archive, err := zip.NewReader(r, size)
	if err != nil {
		return nil, dataset.Malformed("the archive is damaged or cut short (%v); copy or save it again", err)
	}
	if len(archive.File) > dataset.MaxVariables {
		return nil, dataset.TooLarge("the archive has %d members, past the limit of %d", len(archive.File), dataset.MaxVariables)
	}
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	var total int64
	for _, member := range archive.File {
		if err := CheckDeflate(int64(min(member.CompressedSize64, uint64(size))), int64(member.UncompressedSize64)); err != nil {
			return nil, err
		}
		total += int64(member.UncompressedSize64)
	}
	return archive, dataset.CheckExpansion(size, total)
}

// Finish reads the little that may be left of a compressed stream, which makes it verify its checksum.
func Finish(r io.Reader) error {
	if _, err := io.CopyN(io.Discard, r, 1<<16); err != nil && err != io.EOF {
		return ReadError(err)
	}
	return nil
}
