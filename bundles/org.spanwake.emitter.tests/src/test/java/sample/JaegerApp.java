package sample;

import io.jaegertracing.internal.JaegerTracer;
import io.jaegertracing.internal.reporters.NoopReporter;
import io.jaegertracing.internal.samplers.ConstSampler;
import io.opentracing.Scope;
import io.opentracing.ScopeManager;
import io.opentracing.Span;
import io.opentracing.Tracer;
import io.opentracing.contrib.tracerresolver.TracerResolver;
import io.opentracing.util.ThreadLocalScopeManager;
import java.util.Map;
import org.spanwake.emitter.jaeger.JaegerEmitter;

/** Serves one order with Jaeger's client, and prints its ids as NAME=ID. The argument says how it gets its tracer. */
public final class JaegerApp {
    private JaegerApp() {}

    static Tracer tracer(String way) {
        if (way.equals("resolver")) {
            return TracerResolver.resolveTracer();
        }
        JaegerTracer.Builder builder =
                way.equals("library") ? JaegerEmitter.builder("shop") : new JaegerTracer.Builder("shop");
        ScopeManager own = new ThreadLocalScopeManager();
        Tracer tracer = builder.withSampler(new ConstSampler(true))
                .withReporter(new NoopReporter())
                .withScopeManager(own)
                .build();
        if (!way.equals("library") && tracer.scopeManager() != own) {
            throw new AssertionError("the application's scope manager was replaced");
        }
        return tracer;
    }

    public static void main(String[] arguments) throws Exception {
        Tracer tracer = tracer(arguments[0]);
        if (Boolean.getBoolean("logs.to.lttng")) {
            Class.forName("org.lttng.ust.agent.jul.LttngLogHandler")
                    .getConstructor()
                    .newInstance();
        }
        Span order = tracer.buildSpan("order").start();
        Span pay;
        Span hidden;
        try (Scope ordering = tracer.activateSpan(order)) {
            order.log("in stock");
            pay = tracer.buildSpan("pay").start();
            try (Scope paying = tracer.activateSpan(pay)) {
                pay.setTag("error", true).setOperationName("pay by card");
            }
            pay.finish();
            pay.finish();
            hidden = tracer.buildSpan("hidden").withTag("sampling.priority", 0).start();
            tracer.activateSpan(hidden).close();
            hidden.finish();
        }
        if (arguments.length > 1) {
            order.setOperationName(null).log(Map.of("bad", new Unprintable()));
            order.log(Map.of("worse", new Unprintable())).log("x".repeat(100_000));
        }
        Thread other = new Thread(
                () -> {
                    tracer.activateSpan(order).close();
                    order.finish();
                },
                "other");
        other.start();
        other.join();
        String trace = order.context().toTraceId();
        System.out.println("TRACE=" + "0".repeat(32 - trace.length()) + trace);
        Map.of("ORDER", order, "PAY", pay, "HIDDEN", hidden)
                .forEach((name, span) ->
                        System.out.println(name + "=" + span.context().toSpanId()));
    }

    private static final class Unprintable {
        @Override
        public String toString() {
            throw new IllegalStateException();
        }
    }
}
