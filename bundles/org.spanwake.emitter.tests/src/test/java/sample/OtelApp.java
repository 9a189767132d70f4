package sample;

import io.opentelemetry.api.GlobalOpenTelemetry;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import io.opentelemetry.sdk.autoconfigure.AutoConfiguredOpenTelemetrySdk;
import io.opentelemetry.sdk.resources.Resource;
import io.opentelemetry.sdk.trace.ReadWriteSpan;
import io.opentelemetry.sdk.trace.ReadableSpan;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.SdkTracerProviderBuilder;
import io.opentelemetry.sdk.trace.SpanProcessor;
import io.opentelemetry.sdk.trace.samplers.Sampler;
import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.spanwake.emitter.otel.OtelEmitter;

/** The same order as {@link JaegerApp}, with OpenTelemetry. */
public final class OtelApp {
    private OtelApp() {}

    static Tracer tracer(String way) {
        if (way.equals("global")) {
            return GlobalOpenTelemetry.getTracer("app");
        } else if (way.equals("autoconfigure")) {
            return AutoConfiguredOpenTelemetrySdk.initialize()
                    .getOpenTelemetrySdk()
                    .getTracer("app");
        } else if (way.equals("late")) {
            Context.current();
        }
        SdkTracerProviderBuilder builder = SdkTracerProvider.builder()
                .setResource(Resource.create(Attributes.of(AttributeKey.stringKey("service.name"), "shop")));
        builder.addSpanProcessor(new Exporting());
        if (!way.equals("plain")) {
            builder.addSpanProcessor(OtelEmitter.spanProcessor())
                    .setSampler(OtelEmitter.sampler(Sampler.parentBased(Sampler.alwaysOn())));
        }
        return builder.build().get("app");
    }

    public static void main(String[] arguments) throws Exception {
        Tracer tracer = tracer(arguments[0]);
        if (arguments.length > 1) {
            fail(tracer);
            return;
        }
        ExecutorService other = Executors.newSingleThreadExecutor(task -> new Thread(task, "other"));
        Span order = tracer.spanBuilder("order").startSpan();
        String trace = order.getSpanContext().getTraceId();
        Span pay;
        Span hidden;
        try (Scope ordering = order.makeCurrent()) {
            pay = tracer.spanBuilder("pay").startSpan();
            try (Scope paying = pay.makeCurrent()) {
                pay.setStatus(StatusCode.ERROR).updateName("pay by card");
            }
            pay.end();
            pay.end();
            SpanContext unsampled = SpanContext.create(
                    trace, order.getSpanContext().getSpanId(), TraceFlags.getDefault(), TraceState.getDefault());
            hidden = tracer.spanBuilder("hidden")
                    .setParent(Context.root().with(Span.wrap(unsampled)))
                    .startSpan();
            hidden.makeCurrent().close();
            hidden.end();
        }
        SpanContext caller = SpanContext.createFromRemoteParent(
                trace, "00000000000000ca", TraceFlags.getSampled(), TraceState.getDefault());
        Span.wrap(caller).makeCurrent().close();
        other.submit(() -> {
                    order.makeCurrent().close();
                    order.end();
                })
                .get();
        other.shutdown();
        System.out.println("extensions: " + System.getProperty("otel.javaagent.extensions"));
        System.out.println("TRACE=" + trace);
        Map.of("ORDER", order, "PAY", pay, "HIDDEN", hidden)
                .forEach((name, span) ->
                        System.out.println(name + "=" + span.getSpanContext().getSpanId()));
    }

    private static void fail(Tracer tracer) {
        Span span = tracer.spanBuilder("fetch").startSpan();
        Instant now = Instant.now();
        span.addEvent("cache miss", Attributes.of(AttributeKey.longKey("item"), 7L), now.minusSeconds(20));
        span.recordException(new IOException("no route"));
        span.setStatus(StatusCode.ERROR, "gave up");
        span.end(now.plusMillis(10_500));
    }

    /** Stands for an exporter. With no processor at all, the SDK would skip the work that a real service does. */
    private static final class Exporting implements SpanProcessor {
        ReadableSpan last;

        @Override
        public void onStart(Context parent, ReadWriteSpan span) {}

        @Override
        public boolean isStartRequired() {
            return false;
        }

        @Override
        public void onEnd(ReadableSpan span) {
            last = span;
        }

        @Override
        public boolean isEndRequired() {
            return true;
        }
    }
}
