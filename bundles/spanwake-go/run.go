package spanwake

import (
	"encoding/binary"
	"runtime/trace"
	"sync/atomic"
	"time"

	"spanwake/internal/ring"
)

// The flags of a piece.
const (
	flagFirst = 1 // of a run
	flagLast  = 2 // of a run; it has no bytes
	flagBatch = 4 // the first of a batch
	flagCut   = 8 // in the last: the bytes before it were left out
)

const (
	// pieceHead is the bytes of a piece's number and length.
	pieceHead = 6

	// patience is how long the execution trace may wait for room in the ring. The runtime keeps what comes meanwhile.
	patience = 500 * time.Millisecond

	// longestSilence is far longer than a generation, at the end of which the runtime always writes.
	longestSilence = 3 * time.Second
)

// A run sends one execution trace, from trace.Start to trace.Stop, through the ring. It has no holes: once a piece does
// not fit, it leaves out all the rest. It fills only half of the ring, so that it never crowds out spans.
type run struct {
	ring    *ring.Ring
	began   time.Time
	wroteAt atomic.Int64 // since began
	pieces  atomic.Uint32
	cut     atomic.Bool
}

func beginRun(to *ring.Ring) (*run, error) {
	r := &run{ring: to, began: time.Now()}
	return r, trace.Start(r)
}

// Write gets the trace's header, or one batch. The runtime calls it on a goroutine of its own, for which no other waits.
func (r *run) Write(batch []byte) (int, error) {
	r.wroteAt.Store(int64(time.Since(r.began)))
	var body [ring.LongestBody]byte
	for rest, flags := batch, byte(flagBatch); len(rest) > 0 && r.awaitRoom(); flags = 0 {
		length := copy(body[pieceHead:], rest)
		r.send(flags, body[:pieceHead+length])
		rest = rest[length:]
	}
	return len(batch), nil
}

func (r *run) awaitRoom() bool {
	for began := time.Now(); !r.cut.Load() && !r.ring.HalfEmpty(); time.Sleep(2 * time.Millisecond) {
		if time.Since(began) > patience {
			r.cut.Store(true)
		}
	}
	return !r.cut.Load()
}

func (r *run) send(flags byte, body []byte) {
	number := r.pieces.Add(1) - 1
	if number == 0 {
		flags |= flagFirst
	}
	binary.LittleEndian.PutUint32(body, number)
	binary.LittleEndian.PutUint16(body[4:], uint16(len(body)-pieceHead))
	r.ring.Write(kindPiece, flags, body)
}

// isRunning reports whether the runtime's trace is still this one. Anybody may call trace.Stop, and then start a trace
// that must be left alone. Only silence shows that.
func (r *run) isRunning() bool {
	return trace.IsEnabled() && time.Since(r.began)-time.Duration(r.wroteAt.Load()) < longestSilence
}

func (r *run) isWhole() bool {
	return !r.cut.Load() && r.isRunning()
}

// end stops the run, and reports whether it is over for certain. A silent one may only have been frozen with its
// process, so it must be ended again if it wakes up.
func (r *run) end() bool {
	if r.isRunning() {
		trace.Stop()
	} else if trace.IsEnabled() {
		return false
	}
	flags := byte(flagLast)
	if r.cut.Load() {
		flags |= flagCut
	}
	r.send(flags, make([]byte, pieceHead))
	return true
}
