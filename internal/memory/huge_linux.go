package memory

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

func askForHugePages(start unsafe.Pointer, size uintptr) {
	toBoundary := -uintptr(start) % uintptr(os.Getpagesize())
	_ = unix.Madvise(unsafe.Slice((*byte)(start), size)[toBoundary:], unix.MADV_HUGEPAGE) // only advice
}
