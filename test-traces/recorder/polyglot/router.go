// The second of four services in a row: see Front.java.
package main

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"runtime"
	"time"

	"go.opentelemetry.io/otel/propagation"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"golang.org/x/sys/unix"
	"spanwake"
)

const work = 60 * time.Millisecond

func threadTime() time.Duration {
	var now unix.Timespec
	must(0, unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now))
	return time.Duration(now.Nano())
}

// compute stays on one thread, whose clock it reads.
func compute() time.Duration {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	start := threadTime()
	for threadTime()-start < work {
		for from := time.Now(); time.Since(from) < time.Millisecond; {
		}
	}
	return threadTime() - start
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	tracer := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spanwake.NewSpanProcessor())).Tracer("router")
	w3c := propagation.TraceContext{}
	http.HandleFunc("/route", func(response http.ResponseWriter, request *http.Request) {
		ctx, span := tracer.Start(w3c.Extract(request.Context(), propagation.HeaderCarrier(request.Header)), "GET /route")
		defer span.End()
		computed := compute()

		ctx, call := tracer.Start(ctx, "ask for the price")
		next := must(http.NewRequestWithContext(ctx, "GET", "http://127.0.0.1:8002/price", nil))
		w3c.Inject(ctx, propagation.HeaderCarrier(next.Header))
		reply := must(http.DefaultClient.Do(next))
		trace := must(io.ReadAll(reply.Body))
		reply.Body.Close()
		call.End()

		truth := must(os.OpenFile(os.Getenv("TRUTH"), os.O_WRONLY|os.O_APPEND, 0))
		defer truth.Close()
		fmt.Fprintf(truth, "%s,router,%d,0\n", trace, computed)
		response.Header().Set("Content-Length", "32")
		must(response.Write(trace))
		response.(http.Flusher).Flush()
	})
	log.Fatal(http.ListenAndServe("127.0.0.1:8001", nil))
}
