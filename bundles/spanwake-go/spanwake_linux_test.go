package spanwake_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"runtime/trace"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	oteltrace "go.opentelemetry.io/otel/trace"
	"golang.org/x/sys/unix"

	"spanwake"
)

var (
	background = context.Background()
	complaints = make(chan error, 100)
)

func TestMain(m *testing.M) {
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { complaints <- err }))
	os.Exit(m.Run())
}

func oneSpan(provider *sdktrace.TracerProvider) oteltrace.Span {
	_, span := provider.Tracer("").Start(background, "work")
	span.End()
	return span
}

func ids(span oteltrace.Span) []byte {
	traceID, spanID := span.SpanContext().TraceID(), span.SpanContext().SpanID()
	return slices.Concat(traceID[:], spanID[:])
}

func text(content string) []byte {
	return append(le.AppendUint16(nil, uint16(len(content))), content...)
}

func expect(t *testing.T, got record, kind, flags byte, fields ...[]byte) {
	t.Helper()
	if body := slices.Concat(fields...); got.kind != kind || got.flags != flags || !bytes.HasPrefix(got.body, body) {
		t.Errorf("got kind %d, flags %d, %q\nwant kind %d, flags %d, %q", got.kind, got.flags, got.body, kind, flags, body)
	}
}

func TestSpansAreWrittenAsTheFormatSays(t *testing.T) {
	r := attach(t)
	tracer := newProvider(t).Tracer("")
	before, began := monotonic(t), time.Now()
	ctx, request := tracer.Start(background, "GET", oteltrace.WithTimestamp(began))
	_, query := tracer.Start(ctx, "x"+strings.Repeat("é", 3000))
	query.SetStatus(codes.Ok, "")
	query.End()
	request.SetName("GET /buy")
	request.End(oteltrace.WithTimestamp(began.Add(1234)))
	after := monotonic(t)

	events := r.events()
	if len(events) != 4 {
		t.Fatalf("%d events", len(events))
	}
	none, cut := make([]byte, 8), text("x"+strings.Repeat("é", 499))
	expect(t, events[0], 1, 5, ids(request), none, text("shop"), text("GET"))
	expect(t, events[1], 1, 5, ids(query), ids(request)[16:], text("shop"), cut)
	expect(t, events[2], 2, 1, ids(query), none, cut)
	expect(t, events[3], 2, 0, ids(request), le.AppendUint64(nil, 1234), text("GET /buy"))
	if events[0].time < before || events[3].time > after {
		t.Errorf("%d to %d is not within %d to %d", events[0].time, events[3].time, before, after)
	}
}

func TestEventsAndErrorsBecomeLogsAtTheirOwnTime(t *testing.T) {
	r := attach(t)
	_, span := newProvider(t).Tracer("").Start(background, "work")
	span.AddEvent("miss", oteltrace.WithAttributes(attribute.Int("key", 7)), oteltrace.WithTimestamp(time.Now().Add(-time.Hour)))
	span.RecordError(errors.New("no route"))
	span.SetStatus(codes.Error, "gave up")
	span.End()

	events := r.events()
	expect(t, events[1], 3, 1, ids(span), text("miss key=7"))
	expect(t, events[2], 3, 1, ids(span), text("exception *errors.errorString: no route"))
	expect(t, events[3], 3, 1, ids(span), text("error: gave up"))
	expect(t, events[4], 2, 2, ids(span))
	if age := time.Duration(le.Uint64(events[1].body[24+2+len("miss key=7"):])); age.Truncate(time.Hour) != time.Hour {
		t.Errorf("the event is %v old", age)
	}
}

func TestNothingIsWrittenUntilARecorderComes(t *testing.T) {
	r := attach(t)
	r.write(128, 0)
	provider := newProvider(t)
	oneSpan(provider)
	if r.drain(); len(r.records) > 0 || trace.IsEnabled() {
		t.Fatalf("%d records; tracing: %v", len(r.records), trace.IsEnabled())
	}
	r.write(128, 2)
	eventually(t, "spans are written", func() bool { oneSpan(provider); return len(r.events()) > 0 })
}

func TestTheLastGenerationIsSent(t *testing.T) {
	for name, end := range map[string]func(*recorder, *sdktrace.TracerProvider){
		"when the recorder stops": func(r *recorder, _ *sdktrace.TracerProvider) { r.write(128, 0) },
		"when the recorder asks":  func(r *recorder, _ *sdktrace.TracerProvider) { r.write(130, r.read(130, 1)[0]+1) },
		"at a flush":              func(r *recorder, p *sdktrace.TracerProvider) { check(r.t, p.ForceFlush(background)) },
		"at a shutdown":           func(r *recorder, p *sdktrace.TracerProvider) { check(r.t, p.Shutdown(background)) },
	} {
		t.Run(name, func(t *testing.T) {
			r := attach(t)
			provider := newProvider(t)
			span := oneSpan(provider)
			end(r, provider)
			eventually(t, "the run has ended", func() bool { runs := r.runs(); return len(runs) > 0 && runs[0].ended })
			run := r.runs()[0]
			if !regexp.MustCompile(`^go 1\.\d\d trace\x00`).Match(run.bytes) || run.cut {
				t.Errorf("starts with %q; cut: %v", run.bytes[:16], run.cut)
			}
			for _, wanted := range []string{"spanwake.start", "spanwake.end", span.SpanContext().SpanID().String()} {
				if !run.has(wanted) {
					t.Errorf("the run lacks %s", wanted)
				}
			}
		})
	}
}

func TestProvidersShareARingAndATrace(t *testing.T) {
	r := attach(t)
	first, second := newProvider(t), newProvider(t)
	check(t, first.Shutdown(background))
	id := oneSpan(second).SpanContext().SpanID().String()
	check(t, second.Shutdown(background))
	if runs := r.runs(); !runs[len(runs)-1].has(id) || trace.IsEnabled() || len(ringDescriptors(t)) != 1 {
		t.Errorf("%d runs and %d rings; tracing: %v", len(runs), len(ringDescriptors(t)), trace.IsEnabled())
	}
}

func TestADeadRecorderEndsTheTrace(t *testing.T) {
	r := attach(t)
	provider := newProvider(t)
	r.lock(unix.F_UNLCK)
	eventually(t, "the trace ends", notTracing)
	if oneSpan(provider); len(r.events()) > 0 {
		t.Error("spans are still written")
	}
}

func TestAStuckRecorderCostsOnlyEvents(t *testing.T) {
	r := attach(t)
	provider := newProvider(t)
	for dropped := r.dropped(); r.dropped() == dropped; {
		oneSpan(provider)
	}
	eventually(t, "the trace ends", notTracing)

	// When it reads again, a new run begins.
	r.drain()
	r.records = nil
	eventually(t, "the trace begins again", trace.IsEnabled)
	check(t, provider.ForceFlush(background))
	if runs := r.runs(); !runs[0].ended || runs[0].cut {
		t.Errorf("ended: %v; cut: %v", runs[0].ended, runs[0].cut)
	}
}

func TestTheTraceLeavesRoomForSpans(t *testing.T) {
	r := attach(t)
	provider := newProvider(t)
	dropped := r.dropped()
	for i := range 6000 {
		trace.Logf(background, "", "%1000d", i)
	}
	eventually(t, "the trace ends", notTracing)
	oneSpan(provider)
	eventually(t, "the run is marked as cut", func() bool { return r.runs()[0].cut })
	if len(r.events()) != 2 || r.dropped() != dropped {
		t.Errorf("%d events, and %d dropped", len(r.events()), r.dropped()-dropped)
	}
}

func TestGoroutinesWriteAtOnceInOrderOfTime(t *testing.T) {
	r := attach(t)
	provider := newProvider(t)
	var writers sync.WaitGroup
	for range 8 {
		writers.Add(1)
		go func() {
			defer writers.Done()
			for range 500 {
				oneSpan(provider)
			}
		}()
	}
	writers.Wait()
	eventually(t, "all events are read", func() bool { return len(r.events()) == 8*500*2 })
	if !slices.IsSortedFunc(r.records, func(a, b record) int { return int(a.time - b.time) }) {
		t.Error("the times go back")
	}
}

func TestTheApplicationsOwnTraceIsLeftAlone(t *testing.T) {
	r := attach(t)
	var own bytes.Buffer
	check(t, trace.Start(&own))
	provider := newProvider(t)
	oneSpan(provider)
	check(t, provider.ForceFlush(background))
	if err := <-complaints; !strings.Contains(err.Error(), "application's own execution trace") {
		t.Error(err)
	}
	if !trace.IsEnabled() || len(r.events()) != 2 || len(r.runs()) != 0 {
		t.Errorf("tracing: %v; %d events; %d runs", trace.IsEnabled(), len(r.events()), len(r.runs()))
	}
	trace.Stop()
	eventually(t, "a run begins", func() bool { return len(r.runs()) == 1 })
}

func TestATraceThatTheApplicationStopsBeginsAgain(t *testing.T) {
	r := attach(t)
	newProvider(t)
	trace.Stop()
	eventually(t, "a second run begins", func() bool { return len(r.runs()) == 2 })
}

func TestAChildGetsNoRingAndDoesNotWithdrawTheOffer(t *testing.T) {
	newProvider(t)
	listing, err := exec.Command("ls", "-l", "/proc/self/fd").Output()
	check(t, err)
	offer := unix.Flock_t{Type: unix.F_WRLCK, Start: 0x5350414E, Len: 1}
	check(t, unix.FcntlFlock(uintptr(ringDescriptors(t)[0]), unix.F_OFD_GETLK, &offer))
	if bytes.Contains(listing, []byte("memfd:spanwake")) || int(offer.Pid) != os.Getpid() {
		t.Errorf("the offer is by %d, and the child has\n%s", offer.Pid, listing)
	}
}

func TestUnsampledSpansAreWrittenOnlyWithTheOptionAndNeverExported(t *testing.T) {
	r := attach(t)
	oneSpan(newProvider(t, sdktrace.WithSampler(spanwake.Sampler(sdktrace.NeverSample()))))
	t.Setenv("SPANWAKE_UNSAMPLED", "true")
	exporter := tracetest.NewInMemoryExporter()
	span := oneSpan(newProvider(t, sdktrace.WithSyncer(exporter), sdktrace.WithSampler(spanwake.Sampler(sdktrace.NeverSample()))))
	expect(t, r.events()[0], 1, 4, ids(span))
	if len(exporter.GetSpans()) > 0 {
		t.Error("the span was exported")
	}
}
