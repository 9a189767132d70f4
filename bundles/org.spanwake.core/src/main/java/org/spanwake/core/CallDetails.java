package org.spanwake.core;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.spanwake.engine.internal.calls.Calls;
import org.spanwake.engine.internal.calls.IoOverTime;
import org.spanwake.engine.internal.calls.IoPatterns;
import org.spanwake.engine.internal.calls.SpanCalls;
import org.spanwake.engine.internal.findings.Finding;
import org.spanwake.engine.internal.findings.IoFindings;
import org.spanwake.engine.internal.recording.Progress;
import org.spanwake.engine.internal.summary.Summary;

/** What one pass over the system calls gives the views. */
public final class CallDetails {
    /** Of a span with more calls, the longest are shown. */
    private static final int MOST_CALLS = 20_000;

    private static final int SPANS_IN_MEMORY = 32;

    private final SpanCalls bySpan;
    private final IoOverTime io;
    private final List<Finding> findings;
    private final List<String> warnings;
    private final Map<Integer, List<SpanCalls.Stored>> recent = new LinkedHashMap<>(16, 1, true);

    /** The temporary file of the spans' calls goes when this is collected. */
    CallDetails(Calls calls, Summary summary, Progress progress) throws IOException {
        io = new IoOverTime(calls);
        bySpan = new SpanCalls(summary.analysis().spans());
        IoPatterns patterns = new IoPatterns(summary);
        calls.read(bySpan.andThen(io).andThen(patterns.detector()), progress);
        findings = new IoFindings(summary, patterns.weigh(progress)).withOthers();
        warnings = calls.warnings();
    }

    public int count(int span) {
        return bySpan.count(span);
    }

    /** In the order of their starts. */
    public synchronized List<SpanCalls.Stored> of(int span) {
        List<SpanCalls.Stored> calls = recent.computeIfAbsent(span, this::load);
        if (recent.size() > SPANS_IN_MEMORY) {
            recent.remove(recent.keySet().iterator().next());
        }
        return calls;
    }

    private List<SpanCalls.Stored> load(int span) {
        try {
            return bySpan.longest(span, MOST_CALLS);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public IoOverTime io() {
        return io;
    }

    /** All findings, those about I/O among them. */
    public List<Finding> findings() {
        return findings;
    }

    public List<String> warnings() {
        return warnings;
    }
}
