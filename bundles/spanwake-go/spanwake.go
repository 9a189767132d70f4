// Package spanwake lets "spanwake record" see the spans of an OpenTelemetry service, and the goroutines that run them.
//
//	provider := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spanwake.NewSpanProcessor()))
//
// While a recorder is present, the process writes its spans and the runtime's execution trace to shared memory. At
// other times, and on other systems than Linux, it does nearly nothing.
//
// The environment may set these options:
//
//	SPANWAKE_RING_KIB   the size of the shared memory; 4096 by default
//	SPANWAKE_WAIT       how many seconds the first NewSpanProcessor may wait for a recorder; 0 by default
//	SPANWAKE_UNSAMPLED  "true" to record unsampled spans too, which needs [Sampler]
package spanwake

import (
	"context"
	"encoding/binary"
	"runtime/trace"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	oteltrace "go.opentelemetry.io/otel/trace"
)

// The kinds of record.
const (
	kindStart = 1
	kindEnd   = 2
	kindLog   = 3
	kindPiece = 10
)

// The flags of a start, and of a log.
const (
	flagSampled     = 1
	flagOnGoroutine = 4

	flagEarlier = 1
)

// The most bytes of a service's name, and of any other text. Both fit in one record.
const (
	longestService = 300
	longestText    = 1000
)

// NewSpanProcessor returns a processor to add to a tracer provider. A process may have any number.
//
// Shut the provider down before the process exits. Otherwise a recording lacks up to its last second of goroutines.
func NewSpanProcessor() sdktrace.SpanProcessor {
	process.join()
	return &processor{}
}

type processor struct {
	service atomic.Pointer[service]
	left    sync.Once
}

// A service is the name in a resource, which is slow to look up.
type service struct {
	resource *resource.Resource
	name     string
}

func (p *processor) OnStart(ctx context.Context, span sdktrace.ReadWriteSpan) {
	if process.recorded.Load() {
		p.writeStart(ctx, span)
	}
}

func (p *processor) OnEnd(span sdktrace.ReadOnlySpan) {
	if process.recorded.Load() {
		writeEnd(span)
	}
}

// ForceFlush hands the execution trace so far to the recorder, if there is one.
func (p *processor) ForceFlush(ctx context.Context) error {
	if !process.recorded.Load() {
		return nil
	}
	return await(ctx, process.flush)
}

// Shutdown ends the execution trace if this is the last processor, and otherwise flushes it.
func (p *processor) Shutdown(ctx context.Context) error {
	return await(ctx, func() { p.left.Do(process.leave) })
}

// await runs work to its end, but waits for that only as long as the context allows.
func await(ctx context.Context, work func()) error {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *processor) writeStart(ctx context.Context, span sdktrace.ReadWriteSpan) {
	ids := span.SpanContext()
	parent := span.Parent().SpanID()
	flags := byte(flagOnGoroutine)
	if ids.IsSampled() {
		flags |= flagSampled
	}
	body := append(appendIDs(make([]byte, 0, 128), ids), parent[:]...)
	body = appendText(body, p.serviceOf(span.Resource()), longestService)
	process.ring.Write(kindStart, flags, appendText(body, span.Name(), longestText))
	trace.Log(ctx, "spanwake.start", ids.SpanID().String())
}

func writeEnd(span sdktrace.ReadOnlySpan) {
	ids := span.SpanContext()
	for _, event := range span.Events() {
		writeLog(ids, time.Since(event.Time), describe(event))
	}
	var status byte
	switch outcome := span.Status(); outcome.Code {
	case codes.Ok:
		status = 1
	case codes.Error:
		status = 2
		if outcome.Description != "" {
			writeLog(ids, 0, "error: "+outcome.Description)
		}
	}
	var duration time.Duration
	if parent := span.Parent(); !parent.IsValid() || parent.IsRemote() {
		duration = max(1, span.EndTime().Sub(span.StartTime()))
	}
	body := binary.LittleEndian.AppendUint64(appendIDs(make([]byte, 0, 128), ids), uint64(duration))
	trace.Log(context.Background(), "spanwake.end", ids.SpanID().String())
	process.ring.Write(kindEnd, status, appendText(body, span.Name(), longestText))
}

// describe words an event as "NAME key=value key=value", and an error as "exception TYPE: MESSAGE".
func describe(event sdktrace.Event) string {
	if event.Name == "exception" {
		attributes := attribute.NewSet(slices.Clone(event.Attributes)...)
		kind, _ := attributes.Value("exception.type")
		message, _ := attributes.Value("exception.message")
		return "exception " + kind.AsString() + ": " + message.AsString()
	}
	text := event.Name
	for _, pair := range event.Attributes {
		if len(text) < longestText {
			text += " " + string(pair.Key) + "=" + pair.Value.Emit()
		}
	}
	return text
}

func writeLog(ids oteltrace.SpanContext, age time.Duration, text string) {
	body := appendText(appendIDs(make([]byte, 0, 128), ids), text, longestText)
	process.ring.Write(kindLog, flagEarlier, binary.LittleEndian.AppendUint64(body, uint64(max(0, age))))
}

func (p *processor) serviceOf(of *resource.Resource) string {
	known := p.service.Load()
	if known == nil || known.resource != of {
		name, _ := of.Set().Value("service.name")
		known = &service{of, name.AsString()}
		p.service.Store(known)
	}
	return known.name
}

func appendIDs(body []byte, ids oteltrace.SpanContext) []byte {
	traceID, spanID := ids.TraceID(), ids.SpanID()
	return append(append(body, traceID[:]...), spanID[:]...)
}

// appendText cuts a text that is too long between two characters.
func appendText(body []byte, text string, limit int) []byte {
	if len(text) > limit {
		for limit > 0 && !utf8.RuneStart(text[limit]) {
			limit--
		}
		text = text[:limit]
	}
	return append(binary.LittleEndian.AppendUint16(body, uint16(len(text))), text...)
}
