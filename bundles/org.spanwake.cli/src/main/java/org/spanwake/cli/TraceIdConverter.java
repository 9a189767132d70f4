package org.spanwake.cli;

import org.spanwake.engine.internal.model.spans.TraceId;
import picocli.CommandLine;

/** Parses a trace id, so that a malformed one is a usage error. */
final class TraceIdConverter implements CommandLine.ITypeConverter<TraceId> {
    @Override
    public TraceId convert(String text) {
        return Output.parse(text, TraceId::parse);
    }
}
