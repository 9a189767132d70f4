//go:build !linux

package ring

import "errors"

func offer([]byte, int) (descriptor int, memory []byte, err error) {
	return 0, nil, errors.ErrUnsupported
}

func hasRecorder(int) bool {
	return false
}
