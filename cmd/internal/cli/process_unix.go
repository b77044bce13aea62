//go:build unix

package cli

import (
	"io"
	"io/fs"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// endGently makes the end of a command's context send SIGTERM, and returns what kills whatever is left after that.
func endGently(command *exec.Cmd) (kill func()) {
	// A group of its own takes in the command's children, but would keep it from asking on the terminal, as ssh does.
	ownsGroup := !hasTerminal()
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: ownsGroup}
	send := func(signal syscall.Signal) error {
		if ownsGroup {
			return syscall.Kill(-command.Process.Pid, signal)
		}
		return command.Process.Signal(signal)
	}
	command.Cancel = func() error { return send(syscall.SIGTERM) }
	return func() { _ = send(syscall.SIGKILL) } // it fails if nothing is left
}

func hasTerminal() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	terminal.Close()
	return true
}

// hasUnreadInput reports whether a file, a pipe or a socket holds data. It reads none, since a shell's loop may be reading it too.
func hasUnreadInput(file *os.File) bool {
	info, err := file.Stat()
	switch {
	case err != nil, info.Mode()&fs.ModeDevice != 0:
		return false
	case info.Mode().IsRegular():
		offset, err := file.Seek(0, io.SeekCurrent)
		return err == nil && offset < info.Size()
	}
	const waitMilliseconds = 50 // for the program before this one in the pipeline
	polled := []unix.PollFd{{Fd: int32(file.Fd()), Events: unix.POLLIN}}
	if _, err := unix.Poll(polled, waitMilliseconds); err != nil || polled[0].Revents&unix.POLLIN == 0 {
		return false
	}
	// A socket is also readable at its end.
	size, _, err := unix.Recvfrom(int(file.Fd()), make([]byte, 1), unix.MSG_PEEK)
	return err != nil || size > 0
}
