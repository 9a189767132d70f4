package spanwake

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel"

	"spanwake/internal/ring"
)

// pollInterval is how soon a process notices that a recorder has come or gone.
const pollInterval = 100 * time.Millisecond

// process is shared by all processors, because a process can run only one execution trace.
var process emitter

// An emitter owns the ring, and runs the execution trace while a recorder wants it.
type emitter struct {
	// recorded is true while spans are to be written. The ring is then set, and never changes.
	recorded atomic.Bool
	ring     *ring.Ring

	mu         sync.Mutex
	tried      bool // to make the ring
	processors int
	stop       chan struct{}
	run        *run
	restarts   byte // the recorder's count when the run began
	complained bool // that the application has the execution trace
}

func (e *emitter) join() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.tried {
		e.tried = true
		e.makeRing()
	}
	e.processors++
	if e.processors == 1 && e.ring != nil {
		e.adjust(false)
		e.stop = make(chan struct{})
		go e.watch(e.stop)
	}
}

func (e *emitter) leave() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.processors--
	if e.ring != nil {
		e.adjust(true)
		if e.processors == 0 {
			close(e.stop)
		}
	}
}

func (e *emitter) flush() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.adjust(true)
}

func (e *emitter) makeRing() {
	var err error
	if e.ring, err = ring.New(option("SPANWAKE_RING_KIB", 4096)); err != nil {
		if !errors.Is(err, errors.ErrUnsupported) {
			otel.Handle(fmt.Errorf("spanwake: no ring can be made, so this process cannot be recorded: %w", err))
		}
		return
	}
	deadline := time.Now().Add(time.Duration(option("SPANWAKE_WAIT", 0)) * time.Second)
	for !e.ring.Recorded() && time.Now().Before(deadline) {
		time.Sleep(5 * time.Millisecond)
	}
}

func option(name string, usual int) int {
	text := os.Getenv(name)
	number, err := strconv.ParseUint(text, 10, 31)
	if err == nil {
		return int(number)
	} else if text != "" {
		otel.Handle(fmt.Errorf("spanwake: %s=%q is not a whole number, so it is taken to be %d", name, text, usual))
	}
	return usual
}

func (e *emitter) watch(stop <-chan struct{}) {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		select {
		case <-stop:
			return
		case <-ticker.C:
			e.mu.Lock()
			e.adjust(false)
			e.mu.Unlock()
		}
	}
}

// adjust ends and begins runs of the execution trace as the recorder wants. The runtime hands over all that it has
// only when a run ends, so that is also the way to flush.
func (e *emitter) adjust(flush bool) {
	wanted := e.processors > 0 && e.ring.Recorded()
	restarts := e.ring.Restarts()
	if !wanted {
		e.recorded.Store(false)
	}
	if e.run != nil && (!wanted || flush || restarts != e.restarts || !e.run.isWhole()) && e.run.end() {
		e.run = nil
	}
	if wanted && (e.run == nil || !e.run.isRunning()) && e.ring.HalfEmpty() {
		if next, err := beginRun(e.ring); err == nil {
			e.run, e.restarts, e.complained = next, restarts, false
		} else if !e.complained {
			e.complained = true
			// The handler is the application's, and may call back into this package.
			go otel.Handle(fmt.Errorf("spanwake: goroutines are not recorded until the application's own execution trace ends: %w", err))
		}
	}
	e.recorded.Store(wanted)
}
