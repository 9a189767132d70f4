package org.spanwake.emitter.otel;

import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.context.Context;
import io.opentelemetry.sdk.trace.data.LinkData;
import io.opentelemetry.sdk.trace.samplers.Sampler;
import io.opentelemetry.sdk.trace.samplers.SamplingDecision;
import io.opentelemetry.sdk.trace.samplers.SamplingResult;
import java.util.List;
import org.spanwake.emitter.internal.Sync;

/**
 * Wraps a sampler so that the spans it drops still reach span processors during a recording. They stay
 * unsampled.
 */
final class RecordingSampler implements Sampler {
    private final Sampler delegate;

    RecordingSampler(Sampler delegate) {
        this.delegate = delegate;
    }

    @Override
    public SamplingResult shouldSample(
            Context parent, String trace, String name, SpanKind kind, Attributes attributes, List<LinkData> links) {
        SamplingResult result = delegate.shouldSample(parent, trace, name, kind, attributes, links);
        if (result.getDecision() != SamplingDecision.DROP || !Sync.isOn()) {
            return result;
        }
        return new SamplingResult() {
            @Override
            public SamplingDecision getDecision() {
                return SamplingDecision.RECORD_ONLY;
            }

            @Override
            public Attributes getAttributes() {
                return result.getAttributes();
            }

            @Override
            public TraceState getUpdatedTraceState(TraceState parentState) {
                return result.getUpdatedTraceState(parentState);
            }
        };
    }

    @Override
    public String getDescription() {
        return "RecordingUnsampled{" + delegate.getDescription() + "}";
    }
}
