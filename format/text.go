package format

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/datem"
	"github.com/retrodict/retrodict/format/eurdep"
	"github.com/retrodict/retrodict/format/internal/raw"
	"github.com/retrodict/retrodict/format/internal/text"
	"github.com/retrodict/retrodict/format/mtx"
	"github.com/retrodict/retrodict/internal/table"
)

// maxText is the most bytes of text, which is held in memory while it is parsed.
const maxText = 8 << 30

// openText tells the formats of text apart.
func (f *File) openText(ctx context.Context, source *io.SectionReader) error {
	if source.Size() > maxText {
		return dataset.TooLarge("the file is past the limit of %d GiB for text; save the array as npy", maxText>>30)
	}
	// Look at the start first, so that a large file of an unknown format is not read.
	start := make([]byte, min(source.Size(), 1024))
	if _, err := source.ReadAt(start, 0); err != nil && err != io.EOF {
		return raw.ReadError(err)
	}
	if _, err := text.Decode(start); err != nil {
		return err
	}
	data, err := raw.ReadAll(ctx, source)
	if err != nil {
		return err
	}
	content, err := text.Decode(data)
	switch {
	case err != nil:
		return err
	case strings.HasPrefix(content, "# Created by Octave"):
		return dataset.Unsupported("this is Octave's own text format; save it with -v7")
	case mtx.Recognise(content):
		array, err := mtx.Read(ctx, content)
		return f.adopt("Matrix Market")(single{array}, err)
	case eurdep.Recognise(content):
		m, err := eurdep.Read(ctx, content)
		return f.adopt("EURDEP")(readings{m}, err)
	case datem.Recognise(content):
		m, err := datem.Read(content)
		return f.adopt("DATEM")(readings{m}, err)
	}
	only, err := table.New(text.Split(content))
	return f.adopt("text")(&tables{[]string{""}, []*table.Table{only}}, err)
}

// gunzip unpacks a file. Beyond a modest size it first only counts, so that a bomb is refused before it takes any memory.
func gunzip(ctx context.Context, packed *io.SectionReader) (*io.SectionReader, error) {
	const modest, step = 32 << 20, 4 << 20
	source := io.NewSectionReader(packed, 0, packed.Size())
	stream, err := gzip.NewReader(source)
	if err != nil {
		return nil, raw.ReadError(err)
	}
	var start bytes.Buffer
	size, err := io.CopyN(&start, stream, modest)
	for err == nil {
		var more int64
		more, err = io.CopyN(io.Discard, stream, step)
		size += more
		used, _ := source.Seek(0, io.SeekCurrent)
		if err := cmp.Or(ctx.Err(), dataset.CheckExpansion(used, size)); err != nil {
			return nil, err
		}
		if size > maxText {
			return nil, dataset.TooLarge("the file unpacks to more than %d GiB, which is the limit; save the array as npy", maxText>>30)
		}
	}
	if err != io.EOF {
		return nil, raw.ReadError(err)
	}
	data := start.Bytes()
	if size > modest {
		data = make([]byte, size)
		err = stream.Reset(io.NewSectionReader(packed, 0, packed.Size()))
		for from := int64(0); from < size && err == nil && ctx.Err() == nil; from += step {
			_, err = io.ReadFull(stream, data[from:min(size, from+step)])
		}
		if err != nil {
			return nil, raw.ReadError(err)
		}
	}
	return io.NewSectionReader(bytes.NewReader(data), 0, size), ctx.Err()
}
