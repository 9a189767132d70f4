package sample;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Scope;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * A span's start, attach, detach and end, as time per event. The emitter's cost is the difference between "library"
 * and "plain", which is the same tracer without it.
 */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(4)
@Warmup(iterations = 20, time = 10, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 20, time = 10, timeUnit = TimeUnit.MILLISECONDS)
@State(org.openjdk.jmh.annotations.Scope.Thread)
public class EventBenchmark {
    @Param({"plain", "library"})
    public String way;

    private Tracer otel;
    private io.opentracing.Tracer jaeger;

    @Setup
    public void buildTracers() {
        otel = OtelApp.tracer(way);
        jaeger = JaegerApp.tracer(way);
    }

    /**
     * Iterations are short and far apart, so that the recorder keeps up: a dropped event costs less than a stored one.
     */
    @TearDown(Level.Iteration)
    public void letTheRecorderCatchUp() throws InterruptedException {
        Thread.sleep(150);
    }

    @Benchmark
    public Object otel() {
        Span span = otel.spanBuilder("GET /orders/{id}").startSpan();
        Scope scope = span.makeCurrent();
        scope.close();
        span.end();
        return span;
    }

    @Benchmark
    public Object jaeger() {
        io.opentracing.Span span = jaeger.buildSpan("GET /orders/{id}").start();
        jaeger.activateSpan(span).close();
        span.finish();
        return span;
    }
}
