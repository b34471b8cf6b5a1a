// Package xlsx reads the cells of Excel workbooks, for package table to interpret. Numbers keep all their digits,
// whatever the sheet shows, but one formatted as a percentage, a time or a date is spelled as such. A formula gives the
// value that was saved with it.
package xlsx

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/xml"
	"fmt"
	"io"
	"path"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/internal/raw"
	"github.com/retrodict/retrodict/internal/table"
)

const (
	usualWorkbook, contentTypes = "xl/workbook.xml", "[Content_Types].xml"
	// maxRatio is five times what the XML of a sheet of zeros packs by. Parsing XML is slow, so the general limit is too lax.
	maxRatio, freeSize = 150, 16 << 20
)

// Sheet is one visible sheet.
type Sheet struct {
	Name string
	table.Sheet
}

// Recognise reports whether a zip archive is a workbook, or some other Office document.
func Recognise(r io.ReaderAt, size int64) bool {
	archive, err := zip.NewReader(r, size)
	return err == nil && (find(archive, usualWorkbook) != nil || find(archive, contentTypes) != nil)
}

func find(archive *zip.Reader, name string) *zip.File {
	for _, member := range archive.File {
		if strings.EqualFold(strings.TrimPrefix(strings.ReplaceAll(member.Name, `\`, "/"), "/"), name) {
			return member
		}
	}
	return nil
}

// Read returns the visible sheets of a workbook of the given size.
func Read(ctx context.Context, r io.ReaderAt, size int64) ([]Sheet, error) {
	archive, err := raw.OpenZip(r, size)
	if err != nil {
		return nil, err
	}
	b := &book{archive: archive, room: max(freeSize, maxRatio*uint64(size)), epoch: time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)}
	workbookPart := usualWorkbook
	if find(archive, "_rels/.rels") != nil {
		_, byType, err := b.relationships(ctx, "")
		if err != nil {
			return nil, err
		}
		workbookPart = cmp.Or(byType["officeDocument"], usualWorkbook)
	}
	if strings.HasSuffix(workbookPart, ".bin") || strings.HasPrefix(workbookPart, "word/") || strings.HasPrefix(workbookPart, "ppt/") {
		return nil, dataset.Unsupported("this is an xlsb workbook, or a Word or PowerPoint document; save the table as xlsx or CSV")
	}
	var sheets []Sheet
	var ids []string
	err = b.elements(ctx, workbookPart, func(e xml.StartElement, _ *xml.Decoder) error {
		if mac := attribute(e, "date1904"); mac == "1" || mac == "true" {
			b.epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
		}
		if state := attribute(e, "state"); e.Name.Local == "sheet" && (state == "" || state == "visible") {
			sheets, ids = append(sheets, Sheet{Name: attribute(e, "name")}), append(ids, attribute(e, "id"))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	parts, byType, err := b.relationships(ctx, workbookPart)
	// Some writers list these parts and leave them out when they have nothing to say.
	if part := byType["sharedStrings"]; err == nil && find(archive, part) != nil {
		err = b.readStrings(ctx, part)
	}
	if part := byType["styles"]; err == nil && find(archive, part) != nil {
		err = b.readStyles(ctx, part)
	}
	if err != nil {
		return nil, err
	}
	for i, id := range ids {
		if sheets[i].Sheet, err = b.readSheet(ctx, parts[id]); err != nil {
			return nil, fmt.Errorf("sheet %s: %w", sheets[i].Name, err)
		}
	}
	return sheets, nil
}

type book struct {
	archive *zip.Reader
	shared  []string
	styles  []style
	epoch   time.Time
	// room is the bytes that may still be unpacked, and cells counts the cells so far, empty ones between others included.
	room  uint64
	cells int
}

// relationships returns the parts that a part refers to, by id and by the last word of their type. An empty name means the archive.
func (b *book) relationships(ctx context.Context, part string) (byID, byType map[string]string, err error) {
	byID, byType = map[string]string{}, map[string]string{}
	folder, name := path.Split(part)
	err = b.elements(ctx, folder+"_rels/"+name+".rels", func(e xml.StartElement, _ *xml.Decoder) error {
		target, absolute := strings.CutPrefix(strings.ReplaceAll(attribute(e, "Target"), `\`, "/"), "/")
		if !absolute {
			target = path.Join(folder, target)
		}
		byID[attribute(e, "Id")], byType[path.Base(attribute(e, "Type"))] = target, target
		return nil
	})
	return byID, byType, err
}

// elements visits the start of each element of a part. The visitor may read on to the element's end.
func (b *book) elements(ctx context.Context, name string, visit func(xml.StartElement, *xml.Decoder) error) error {
	member := find(b.archive, name)
	if member == nil {
		return dataset.Malformed("the workbook lacks its part %q; save it again", name)
	}
	if member.UncompressedSize64 > b.room {
		return dataset.TooLarge("the workbook unpacks to more than %d times its size, which is the limit; save the sheet as CSV", maxRatio)
	}
	b.room -= member.UncompressedSize64
	stream, err := member.Open()
	if err != nil {
		return raw.ReadError(err)
	}
	defer stream.Close()
	// RawToken keeps no stack of open elements, so deep nesting costs nothing.
	for decoder := xml.NewDecoder(stream); ctx.Err() == nil; {
		token, err := decoder.RawToken()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return raw.ReadError(err)
		}
		if start, ok := token.(xml.StartElement); ok {
			if err := visit(start, decoder); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
