package org.spanwake.emitter.jaeger;

import io.jaegertracing.Configuration;
import io.jaegertracing.internal.JaegerTracer;
import org.spanwake.emitter.internal.Sync;

/** Builds Jaeger tracers whose spans also emit sync events. */
public final class JaegerEmitter {
    private JaegerEmitter() {}

    /** Use this in place of {@code new JaegerTracer.Builder(service)}. */
    public static JaegerTracer.Builder builder(String service) {
        Sync.isOn();
        return new EmittingBuilder(service);
    }

    /** Use this in place of {@code new Configuration(service)}. */
    public static Configuration configuration(String service) {
        return new Configuration(service) {
            @Override
            protected JaegerTracer.Builder createTracerBuilder(String name) {
                return builder(name);
            }
        };
    }

    /** Use this in place of {@code Configuration.fromEnv()}. */
    public static Configuration configurationFromEnv() {
        Configuration plain = Configuration.fromEnv();
        Configuration emitting = configuration(plain.getServiceName());
        if (plain.getTracerTags() != null) {
            emitting.withTracerTags(plain.getTracerTags());
        }
        String longIds = Configuration.JAEGER_TRACEID_128BIT;
        return emitting.withReporter(plain.getReporter())
                .withSampler(plain.getSampler())
                .withCodec(plain.getCodec())
                .withTraceId128Bit(Boolean.parseBoolean(System.getProperty(longIds, System.getenv(longIds))));
    }
}
