package netcdf

import (
	"os"

	"github.com/retrodict/retrodict/dataset"
)

// linker holds the functions of HDF5 that [linker.mirror] needs.
type linker struct {
	openFile    func(path string, flags uint32, access int64) int64
	createFile  func(path string, flags uint32, creation, access int64) int64
	closeFile   func(id int64) int32
	linkName    func(at int64, group string, index, order int32, n uint64, name *byte, size uint, access int64) int
	openObject  func(at int64, name string, access int64) int64
	closeObject func(id int64) int32
	kind        func(id int64) int32
	createGroup func(at int64, name string, link, creation, access int64) int64
	createLink  func(file, object string, at int64, name string, creation, access int64) int32
}

// findLinker returns nil where libnetcdf does not lead to HDF5's functions.
func findLinker(symbol func(string) (uintptr, error)) *linker {
	l := &linker{}
	if register(symbol, map[string]any{
		"H5Fopen": &l.openFile, "H5Fcreate": &l.createFile, "H5Fclose": &l.closeFile, "H5Lget_name_by_idx": &l.linkName,
		"H5Oopen": &l.openObject, "H5Oclose": &l.closeObject, "H5Iget_type": &l.kind, "H5Gcreate2": &l.createGroup,
		"H5Lcreate_external": &l.createLink,
	}) != "" {
		return nil
	}
	return l
}

// openPastBrokenLinks opens a file that libnetcdf refused because some of its links lead nowhere, and returns those links.
// It returns none if that was not the cause.
func (f *File) openPastBrokenLinks(path string) (broken []string) {
	if f.lib.linker == nil {
		return nil
	}
	temporary, err := os.CreateTemp("", "retrodict-*.h5")
	if err != nil {
		return nil
	}
	temporary.Close()
	defer os.Remove(temporary.Name())
	if broken = f.lib.linker.mirror(path, temporary.Name()); broken == nil || f.lib.open(temporary.Name(), 0, &f.id) != 0 {
		return nil
	}
	return broken
}

// mirror writes a small file with the groups of the one at path, and a link to each of its datasets.
// It returns the links that it left out.
func (l *linker) mirror(path, to string) (broken []string) {
	const truncate, isGroup = 2, 2
	original := l.openFile(path, 0, 0)
	if original < 0 {
		return nil
	}
	defer l.closeFile(original)
	mirror := l.createFile(to, truncate, 0, 0)
	defer l.closeFile(mirror)
	groups, room := []string{"/"}, dataset.MaxVariables
	for ; len(groups) > 0; groups = groups[1:] {
		var name [maxName + 1]byte
		for n := uint64(0); l.linkName(original, groups[0], 0, 0, n, &name[0], uint(len(name)), 0) > 0; n++ {
			if room--; room < 0 {
				return nil
			}
			member := groups[0] + goString(&name[0])
			object := l.openObject(original, member, 0)
			switch {
			case object < 0:
				broken = append(broken, member[1:])
				continue
			case l.kind(object) == isGroup:
				l.closeObject(l.createGroup(mirror, member, 0, 0, 0))
				groups = append(groups, member+"/")
			default:
				l.createLink(path, member, mirror, member, 0, 0)
			}
			l.closeObject(object)
		}
	}
	return broken
}
