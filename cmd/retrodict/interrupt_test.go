//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// The command is stuck in a read that no context can end, which is the worst case for an interrupt.
func TestInterruptEndsAStuckCommand(t *testing.T) {
	folder := t.TempDir()
	pipe := filepath.Join(folder, "problem.toml")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Skip("no named pipes:", err)
	}
	cmd := exec.CommandContext(t.Context(), "retrodict", "solve", pipe, "--out", filepath.Join(folder, "result"))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	// This returns once the command has opened the other end.
	writer, err := os.OpenFile(pipe, os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("it ended with %v, want status 130", err)
	}
	if left, _ := os.ReadDir(folder); len(left) != 1 {
		t.Errorf("it left %v", left)
	}
}
