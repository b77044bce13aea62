//go:build !unix

package cli

import (
	"io"
	"io/fs"
	"os"
	"os/exec"
)

// endGently leaves the command to be killed at once, as there is no signal to send it.
func endGently(*exec.Cmd) (kill func()) { return func() {} }

// hasUnreadInput reports whether a file is a pipe, which here cannot be looked into without reading it.
func hasUnreadInput(file *os.File) bool {
	info, err := file.Stat()
	if err != nil {
		return false
	}
	offset, _ := file.Seek(0, io.SeekCurrent)
	return info.Mode()&fs.ModeNamedPipe != 0 || info.Mode().IsRegular() && offset < info.Size()
}
