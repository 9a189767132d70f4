// Package ring writes records to shared memory, from which "spanwake record" reads them. Spanwake's
// docs/reference/ring-format.md describes the format.
package ring

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
	"sync/atomic"
	"unsafe"
)

// Offsets in the file.
const (
	versionAt  = 8
	capacityAt = 12
	keyAt      = 16
	droppedAt  = 64
	controlAt  = 128 // the recorder's bytes: wanted, freed and restart
	recordsAt  = 4096
)

const (
	headBytes     = 24
	longestRecord = 4096
	chunks        = 16

	// LongestBody is the most that a record holds.
	LongestBody = longestRecord - headBytes
)

// A Ring may be written by any number of goroutines at once, and none waits for another.
type Ring struct {
	memory     []byte
	descriptor int
	capacity   uint64
	chunkShift int
	key        uint64
	position   atomic.Uint64
	dropped    atomic.Uint64
}

// New makes a ring and offers it to recorders. It lasts as long as the process. Its capacity is the nearest to kib KiB
// that the format allows.
func New(kib int) (*Ring, error) {
	capacity := 1 << (bits.Len(uint(min(max(kib, 64), 64<<10))) - 1) << 10
	r := &Ring{capacity: uint64(capacity), chunkShift: bits.TrailingZeros(uint(capacity / chunks))}
	r.key = rand.Uint64() | 1<<63

	header := make([]byte, keyAt+8)
	copy(header, "SPANWAKE")
	binary.LittleEndian.PutUint32(header[versionAt:], 1)
	binary.LittleEndian.PutUint32(header[capacityAt:], uint32(capacity))
	binary.LittleEndian.PutUint64(header[keyAt:], r.key)

	var err error
	if r.descriptor, r.memory, err = offer(header, recordsAt+capacity+longestRecord); err != nil {
		return nil, err
	}
	return r, nil
}

// Recorded reports whether a living recorder wants events. It makes a system call only if one has asked for them.
func (r *Ring) Recorded() bool {
	return r.control()[0] != 0 && hasRecorder(r.descriptor)
}

// Restarts returns a number that the recorder changes when it wants a new run of the execution trace.
func (r *Ring) Restarts() byte {
	return r.control()[2]
}

// HalfEmpty reports whether at most half of the ring is waiting for the recorder.
func (r *Ring) HalfEmpty() bool {
	return r.unreadChunks(r.position.Load()) < chunks/2
}

// Write adds a record of no fixed thread, whose body is at most LongestBody. If the ring is full, it counts the record
// as dropped.
func (r *Ring) Write(kind, flags byte, body []byte) {
	size := uint64(headBytes+len(body)+7) &^ 7
	for {
		// The clock is read between reading the position and moving it, so the records are in order of time.
		position := r.position.Load()
		now := nanotime()
		if r.unreadChunks(position) >= chunks-1 {
			// A goroutine that was held up may have a position which the recorder has since passed.
			if position == r.position.Load() {
				r.drop()
				return
			}
		} else if r.position.CompareAndSwap(position, position+size) {
			at := recordsAt + position&(r.capacity-1)
			record := r.memory[at : at+size]
			binary.LittleEndian.PutUint64(record[8:], size|uint64(kind)<<16|uint64(flags)<<24)
			binary.LittleEndian.PutUint64(record[16:], uint64(now))
			copy(record[headBytes:], body)
			r.publish(at, position^r.key)
			return
		}
	}
}

func (r *Ring) unreadChunks(position uint64) byte {
	return byte(position>>r.chunkShift) - r.control()[1]
}

func (r *Ring) drop() {
	// Stores may overtake one another, so each goroutine repeats its own until it has stored the latest count.
	for count, stored := r.dropped.Add(1), uint64(0); count != stored; count = r.dropped.Load() {
		r.publish(droppedAt, count)
		stored = count
	}
}

func (r *Ring) control() (bytes [4]byte) {
	binary.NativeEndian.PutUint32(bytes[:], atomic.LoadUint32((*uint32)(unsafe.Pointer(&r.memory[controlAt]))))
	return bytes
}

// publish stores a number after all earlier stores.
func (r *Ring) publish(at, value uint64) {
	var bytes [8]byte
	binary.LittleEndian.PutUint64(bytes[:], value)
	atomic.StoreUint64((*uint64)(unsafe.Pointer(&r.memory[at])), binary.NativeEndian.Uint64(bytes[:]))
}

// nanotime reads CLOCK_MONOTONIC, as the execution trace does. Package time shows only differences of that clock. The
// runtime promises to keep this function for other packages (go.dev/issue/67401).
//
//go:linkname nanotime runtime.nanotime
func nanotime() int64
