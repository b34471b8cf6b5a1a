//go:build !linux

package memory

import "unsafe"

func askForHugePages(unsafe.Pointer, uintptr) {}
