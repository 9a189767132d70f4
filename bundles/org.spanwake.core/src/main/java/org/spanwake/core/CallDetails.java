package org.spanwake.core;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.spanwake.engine.internal.analysis.findings.Finding;
import org.spanwake.engine.internal.analysis.findings.Findings;
import org.spanwake.engine.internal.analysis.findings.IoFindings;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.analysis.syscalls.IoOverTime;
import org.spanwake.engine.internal.analysis.syscalls.SpanSyscalls;
import org.spanwake.engine.internal.analysis.syscalls.SyscallReader;
import org.spanwake.engine.internal.io.Progress;

/** What one pass over the system calls gives the views. */
public final class CallDetails {
    /** Of a span with more calls, the longest are shown. */
    private static final int MOST_CALLS = 20_000;

    private static final int SPANS_IN_MEMORY = 32;

    private final SpanSyscalls bySpan;
    private final IoOverTime io;
    private final List<Finding> findings;
    private final List<String> warnings;
    private final Map<Integer, List<SpanSyscalls.Stored>> recent = new LinkedHashMap<>(16, 1, true);

    CallDetails(SyscallReader calls, Summary summary, Progress progress) throws IOException {
        io = new IoOverTime(calls);
        bySpan = new SpanSyscalls(summary.analysis().spans());
        findings = Findings.of(summary, IoFindings.read(calls, summary, bySpan.andThen(io), progress));
        warnings = calls.warnings();
    }

    public int count(int span) {
        return bySpan.count(span);
    }

    /** In the order of their starts. */
    public synchronized List<SpanSyscalls.Stored> of(int span) {
        List<SpanSyscalls.Stored> calls = recent.computeIfAbsent(span, unused -> bySpan.longest(span, MOST_CALLS));
        if (recent.size() > SPANS_IN_MEMORY) {
            recent.remove(recent.keySet().iterator().next());
        }
        return calls;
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
