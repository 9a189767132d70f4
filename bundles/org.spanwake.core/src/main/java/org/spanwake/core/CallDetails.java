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

/** What the views show about system calls, collected in one pass: each span's calls, I/O over time, and findings. */
public final class CallDetails {
    /** The most calls shown for one span. If it has more, the longest are shown. */
    private static final int MOST_CALLS = 20_000;

    private static final int SPANS_IN_MEMORY = 32;

    private final SpanSyscalls bySpan;
    private final IoOverTime io;
    private final List<Finding> findings;
    private final List<String> warnings;
    private final Map<Integer, List<SpanSyscalls.Stored>> recent = new LinkedHashMap<>(16, 1, true);

    CallDetails(SyscallReader reader, Summary summary, Progress progress) throws IOException {
        io = new IoOverTime(reader);
        bySpan = new SpanSyscalls(summary.analysis().spans());
        findings = Findings.of(summary, IoFindings.read(reader, summary, bySpan.andThen(io), progress));
        warnings = reader.warnings();
    }

    public int count(int span) {
        return bySpan.count(span);
    }

    /** A span's calls in order of start time. The lists of recently used spans are cached. */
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

    /** All findings, including those about I/O. */
    public List<Finding> findings() {
        return findings;
    }

    public List<String> warnings() {
        return warnings;
    }
}
