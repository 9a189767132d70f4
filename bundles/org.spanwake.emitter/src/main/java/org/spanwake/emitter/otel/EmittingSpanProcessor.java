package org.spanwake.emitter.otel;

import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.context.Context;
import io.opentelemetry.sdk.trace.ReadWriteSpan;
import io.opentelemetry.sdk.trace.ReadableSpan;
import io.opentelemetry.sdk.trace.SpanProcessor;
import io.opentelemetry.sdk.trace.data.SpanData;
import org.jspecify.annotations.Nullable;
import org.spanwake.emitter.internal.Notice;
import org.spanwake.emitter.internal.Sync;

/** Emits the start and the end of each span. */
final class EmittingSpanProcessor implements SpanProcessor {
    private volatile @Nullable String service;

    @Override
    public void onStart(Context parent, ReadWriteSpan span) {
        try {
            if (Sync.isOn() && Sync.emits(span.getSpanContext().isSampled())) {
                SpanContext ids = span.getSpanContext();
                Sync.start(
                        ids.getTraceId(),
                        ids.getSpanId(),
                        span.getParentSpanContext().getSpanId(),
                        ids.isSampled(),
                        service(span),
                        span.getName());
            }
        } catch (Throwable e) {
            Notice.failed(e);
        }
    }

    @Override
    public void onEnd(ReadableSpan span) {
        try {
            if (Sync.isOn() && Sync.emits(span.getSpanContext().isSampled())) {
                SpanData data = span.toSpanData();
                StatusCode status = data.getStatus().getStatusCode();
                if (data.getTotalRecordedEvents() > 0 || status == StatusCode.ERROR) {
                    SpanLogs.emit(data);
                }
                SpanContext parent = span.getParentSpanContext();
                Sync.end(
                        span.getSpanContext().getTraceId(),
                        span.getSpanContext().getSpanId(),
                        status == StatusCode.ERROR ? Sync.ERROR : status == StatusCode.OK ? Sync.OK : Sync.UNSET,
                        data.getName(),
                        parent.isValid() && !parent.isRemote() ? 0 : span.getLatencyNanos());
            }
        } catch (Throwable e) {
            Notice.failed(e);
        }
    }

    /** The service's name. It is empty if the SDK made one up, so that the analysis uses the process's name. */
    private String service(ReadableSpan span) {
        String name = service;
        if (name == null) {
            EmittingContextStorage.checkInPlace();
            name = span.toSpanData().getResource().getAttribute(AttributeKey.stringKey("service.name"));
            name = name == null || name.startsWith("unknown_service") ? "" : name;
            service = name;
        }
        return name;
    }

    @Override
    public boolean isStartRequired() {
        return true;
    }

    @Override
    public boolean isEndRequired() {
        return true;
    }
}
