// Service plants the waits that only Go's runtime causes, and prints what it measured of each as CSV.
package main

import (
	"context"
	"fmt"
	"log"
	"runtime"
	"runtime/metrics"
	"sync"
	"time"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"spanwake"
)

var provider = sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spanwake.NewSpanProcessor()))

func main() {
	fmt.Println("span_id,operation,planted_ns")
	shareOneP()
	stopTheWorld()
	assist()
	if err := provider.Shutdown(context.Background()); err != nil {
		log.Fatal(err)
	}
}

// request runs work in a span. The work returns how long it was held up.
func request(operation string, work func() time.Duration) {
	_, span := provider.Tracer("").Start(context.Background(), operation)
	planted := work()
	span.End()
	fmt.Printf("%s,%s,%d\n", span.SpanContext().SpanID(), operation, planted)
}

// compute spins, and returns the time in which it did not get to run.
func compute(left time.Duration) (away time.Duration) {
	for last := time.Now(); left > 0; {
		now := time.Now()
		if step := now.Sub(last); step > 2*time.Millisecond {
			away += step
		} else {
			left -= step
		}
		last = now
	}
	return away
}

func together(tasks ...func()) {
	var all sync.WaitGroup
	for _, task := range tasks {
		all.Add(1)
		go func() {
			defer all.Done()
			task()
		}()
	}
	all.Wait()
}

func shareOneP() {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	share := func() { request("share", func() time.Duration { return compute(300 * time.Millisecond) }) }
	together(share, share)
}

func stopTheWorld() {
	idle := make(chan struct{})
	defer close(idle)
	for range 1000 {
		go func() { <-idle }()
	}
	dump := make([]byte, 1<<20)
	runtime.GC()
	together(func() {
		request("paused", func() time.Duration { return compute(300 * time.Millisecond) })
	}, func() {
		for range 3 {
			time.Sleep(50 * time.Millisecond)
			runtime.Stack(dump, true)
		}
	})
}

type node struct{ left, right *node }

func tree(depth int) *node {
	if depth == 0 {
		return nil
	}
	return &node{tree(depth - 1), tree(depth - 1)}
}

var garbage []byte

func assist() {
	kept := tree(17)
	runtime.GC()
	request("allocate", func() time.Duration {
		before := assisted()
		for range 100 {
			garbage = make([]byte, 256<<10)
		}
		return assisted() - before
	})
	runtime.KeepAlive(kept)
}

// assisted is the runtime's own count, as of the last collection that has ended.
func assisted() time.Duration {
	sample := []metrics.Sample{{Name: "/cpu/classes/gc/mark/assist:cpu-seconds"}}
	metrics.Read(sample)
	return time.Duration(sample[0].Value.Float64() * float64(time.Second))
}
