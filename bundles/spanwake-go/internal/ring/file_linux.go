package ring

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// The bytes of the file that each side locks.
const (
	recordersByte = 0
	offerByte     = 0x5350414E
)

// offer makes a file of that size which starts with the header, maps it, and takes the lock that recorders look for.
func offer(header []byte, size int) (descriptor int, memory []byte, err error) {
	file, err := unix.MemfdCreate("spanwake", unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return 0, nil, fmt.Errorf("memfd_create: %w", err)
	}
	defer func() {
		if err != nil {
			_ = unix.Close(file)
		}
	}()
	if err = unix.Fchmod(file, 0o600); err != nil {
		return 0, nil, fmt.Errorf("fchmod: %w", err)
	}
	// A page that cannot be had when it is first touched, or that has been cut off, would kill the process. Unlike
	// fallocate, a write is not given up when the runtime's signals interrupt it.
	content := make([]byte, 64<<10)
	copy(content, header)
	for done := 0; done < size; clear(content) {
		written, err := unix.Write(file, content[:min(len(content), size-done)])
		if err != nil {
			return 0, nil, fmt.Errorf("write: %w", err)
		}
		done += written
	}
	if _, err = unix.FcntlInt(uintptr(file), unix.F_ADD_SEALS, unix.F_SEAL_SHRINK); err != nil {
		return 0, nil, fmt.Errorf("F_ADD_SEALS: %w", err)
	}
	if memory, err = unix.Mmap(file, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_POPULATE); err != nil {
		return 0, nil, fmt.Errorf("mmap: %w", err)
	}
	if err = unix.FcntlFlock(uintptr(file), unix.F_SETLK, lockOn(offerByte)); err != nil {
		_ = unix.Munmap(memory)
		return 0, nil, fmt.Errorf("F_SETLK: %w", err)
	}
	return file, memory, nil
}

// hasRecorder looks for the lock that a recorder holds until it ends, however it ends.
func hasRecorder(descriptor int) bool {
	lock := lockOn(recordersByte)
	return unix.FcntlFlock(uintptr(descriptor), unix.F_GETLK, lock) == nil && lock.Type != unix.F_UNLCK
}

func lockOn(offset int64) *unix.Flock_t {
	return &unix.Flock_t{Type: unix.F_WRLCK, Start: offset, Len: 1}
}
