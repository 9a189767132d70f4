package spanwake_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"os"
	"path/filepath"
	"runtime/trace"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"golang.org/x/sys/unix"

	"spanwake"
)

// A recorder reads this process's ring as ring-format.md says, and shares no code with the writer.
type recorder struct {
	t             *testing.T
	file          int
	capacity, key uint64
	tail          uint64
	records       []record
}

type record struct {
	kind, flags byte
	time        int64
	body        []byte
}

// A sentRun is an execution trace, put together from its pieces.
type sentRun struct {
	bytes      []byte
	ended, cut bool
}

var le = binary.LittleEndian

func newProvider(t *testing.T, options ...sdktrace.TracerProviderOption) *sdktrace.TracerProvider {
	provider := sdktrace.NewTracerProvider(append(options,
		sdktrace.WithResource(resource.NewSchemaless(attribute.String("service.name", "shop"))),
		sdktrace.WithSpanProcessor(spanwake.NewSpanProcessor()))...)
	t.Cleanup(func() { check(t, provider.Shutdown(context.Background())) })
	return provider
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func ringDescriptors(t *testing.T) (found []int) {
	links, err := filepath.Glob("/proc/self/fd/*")
	check(t, err)
	for _, link := range links {
		if target, _ := os.Readlink(link); strings.HasPrefix(target, "/memfd:spanwake") {
			number, _ := strconv.Atoi(filepath.Base(link))
			found = append(found, number)
		}
	}
	return found
}

// attach turns the ring on. The processors that are made next see that at once.
func attach(t *testing.T) *recorder {
	check(t, spanwake.NewSpanProcessor().Shutdown(context.Background()))
	r := &recorder{t: t, file: ringDescriptors(t)[0]}
	header := r.read(0, 144)
	r.capacity, r.key, r.tail = uint64(le.Uint32(header[12:])), le.Uint64(header[16:]), le.Uint64(header[136:])
	r.lock(unix.F_WRLCK)
	r.drain()
	r.records = nil
	r.write(128, 1)
	t.Cleanup(func() {
		r.write(128, 0)
		r.lock(unix.F_UNLCK)
	})
	return r
}

// lock takes the kind of lock that conflicts with this process's own, as another process's would.
func (r *recorder) lock(kind int16) {
	check(r.t, unix.FcntlFlock(uintptr(r.file), unix.F_OFD_SETLK, &unix.Flock_t{Type: kind, Len: 1}))
}

func (r *recorder) read(offset uint64, length int) []byte {
	into := make([]byte, length)
	_, err := unix.Pread(r.file, into, int64(offset))
	check(r.t, err)
	return into
}

func (r *recorder) write(offset int64, content ...byte) {
	_, err := unix.Pwrite(r.file, content, offset)
	check(r.t, err)
}

func (r *recorder) dropped() uint64 {
	return le.Uint64(r.read(64, 8))
}

func (r *recorder) drain() {
	for at := 4096 + r.tail%r.capacity; le.Uint64(r.read(at, 8)) == r.tail^r.key; at = 4096 + r.tail%r.capacity {
		whole := r.read(at, int(le.Uint16(r.read(at+8, 2))))
		r.records = append(r.records, record{whole[10], whole[11], int64(le.Uint64(whole[16:])), whole[24:]})
		r.tail += uint64(len(whole))
	}
	r.write(136, le.AppendUint64(nil, r.tail)...)
	r.write(129, byte(r.tail/(r.capacity/16)))
}

// events gives the records that are no piece of the execution trace.
func (r *recorder) events() (events []record) {
	r.drain()
	for _, each := range r.records {
		if each.kind != 10 {
			events = append(events, each)
		}
	}
	return events
}

func (r *recorder) runs() (runs []sentRun) {
	r.drain()
	var next uint32
	for _, piece := range r.records {
		if piece.kind != 10 {
			continue
		} else if piece.flags&1 != 0 {
			runs, next = append(runs, sentRun{}), 0
		}
		if number := le.Uint32(piece.body); number != next {
			r.t.Fatalf("piece %d came in place of %d", number, next)
		}
		next++
		run := &runs[len(runs)-1]
		run.bytes = append(run.bytes, piece.body[6:][:le.Uint16(piece.body[4:])]...)
		run.ended, run.cut = piece.flags&2 != 0, piece.flags&8 != 0
	}
	return runs
}

// has reports whether a text is in the run's tables, which the runtime writes last.
func (run sentRun) has(text string) bool {
	return bytes.Contains(run.bytes, []byte(text))
}

func eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("still waiting until " + what)
		}
	}
}

func notTracing() bool {
	return !trace.IsEnabled()
}

func monotonic(t *testing.T) int64 {
	var now unix.Timespec
	check(t, unix.ClockGettime(unix.CLOCK_MONOTONIC, &now))
	return now.Nano()
}
