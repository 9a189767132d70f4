package org.spanwake.cli.record;

import java.io.IOException;
import java.util.function.Consumer;

/** A value of {@code --tracer}. */
public enum TracerKind {
    /** A JVM on a slow machine may need longer than usual to join the session, which is known to exist. */
    LTTNG("-Dspanwake.wait=30"),
    TRACEFS("-Dspanwake.transport=ring -Dspanwake.wait=10");

    /** The emitter's options in a JVM that the recorder starts. */
    final String emitterOptions;

    TracerKind(String emitterOptions) {
        this.emitterOptions = emitterOptions;
    }

    /** LTTng if it is ready, or else the kernel's own tracer. If LTTng is installed and passed over, says why. */
    public static TracerKind choose(boolean kernel, Consumer<String> say) throws IOException {
        if (!Shell.has("lttng")) {
            return TRACEFS;
        }
        return Lttng.whyNotReady(kernel)
                .map(reason -> {
                    say.accept("using --tracer tracefs, because " + reason);
                    return TRACEFS;
                })
                .orElse(LTTNG);
    }

    Tracer create(Options options, Machine machine, Consumer<String> say) {
        return switch (this) {
            case LTTNG -> new LttngTracer(options, machine, say);
            case TRACEFS ->
                options.kernel()
                        ? new TracefsTracer(
                                options, machine, KernelFiles.HOST, new TracefsInstance(KernelFiles.HOST), say)
                        : new NoTracer();
        };
    }
}
