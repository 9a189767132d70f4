package org.spanwake.cli;

import org.spanwake.engine.internal.model.spans.TraceId;
import picocli.CommandLine;

/** Makes a malformed id a usage error. */
final class TraceIdConverter implements CommandLine.ITypeConverter<TraceId> {
    @Override
    public TraceId convert(String text) {
        return Output.parse(text, TraceId::parse);
    }
}
