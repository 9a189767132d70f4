// Benchmark is the service that Spanwake's releng/benchmark-emitters measures.
//
//	benchmark with|without PORT CONNECTIONS
//
// It connects to the client on loopback. A request is one byte, the milliseconds of work to do in three spans.
package main

import (
	"context"
	"log"
	"net"
	"os"
	"strconv"
	"sync"
	"time"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"spanwake"
)

// discard stands for an exporter's processor. With none at all, the SDK would skip work that it does in any service.
type discard struct{}

func (discard) OnStart(context.Context, sdktrace.ReadWriteSpan) {}
func (discard) OnEnd(sdktrace.ReadOnlySpan)                     {}
func (discard) ForceFlush(context.Context) error                { return nil }
func (discard) Shutdown(context.Context) error                  { return nil }

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: benchmark with|without PORT CONNECTIONS")
	}
	provider := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(discard{}))
	if os.Args[1] == "with" {
		provider.RegisterSpanProcessor(spanwake.NewSpanProcessor())
	}
	connections, err := strconv.Atoi(os.Args[3])
	check(err)
	var served sync.WaitGroup
	for range connections {
		client, err := net.Dial("tcp", "127.0.0.1:"+os.Args[2])
		check(err)
		served.Add(1)
		go func() {
			defer served.Done()
			serve(provider.Tracer("benchmark"), client)
		}()
	}
	served.Wait()
	check(provider.Shutdown(context.Background()))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func serve(tracer trace.Tracer, client net.Conn) {
	for message := make([]byte, 1); ; {
		if _, err := client.Read(message); err != nil {
			return
		}
		half := max(2*time.Microsecond, time.Duration(message[0])*time.Millisecond/2)
		ctx, request := tracer.Start(context.Background(), "GET /orders/{id}")
		for _, name := range [...]string{"load", "render"} {
			_, span := tracer.Start(ctx, name)
			work(half)
			span.End()
		}
		request.End()
		if _, err := client.Write(message); err != nil {
			return
		}
	}
}

// work spins for some time. A long step of the clock means that the goroutine was preempted, and counts little.
func work(left time.Duration) {
	for last := time.Now(); left > 0; {
		now := time.Now()
		left -= min(50*time.Microsecond, now.Sub(last))
		last = now
	}
}
