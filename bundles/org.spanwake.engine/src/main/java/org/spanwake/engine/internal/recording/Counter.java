package org.spanwake.engine.internal.recording;

/** Every way in which a record can be missing, skipped or repaired. */
public enum Counter {
    DISCARDED_EVENTS(true, "events that the tracer discarded because its buffers were full"),
    MISSING_PACKETS(true, "packets that were overwritten or deleted in the middle of a stream"),
    DAMAGED_PACKETS(true, "packets that are cut off or corrupt; what follows the fault in each is left out"),
    UNREADABLE_FILES(false, "files in a trace's folder that are not its streams, or whose first packet is damaged"),
    UNREADABLE_CGROUP_LOGS(false, "cgroups.csv files that cannot be read; throttling is inferred without them"),
    CLOCK_STEPPED_BACK(false, "events stamped earlier than the one before them, and given its time"),
    IGNORED_TRACES(false, "traces that are neither LTTng kernel traces nor hold sync events"),
    UNKNOWN_THREAD_STATES(false, "context switches whose prev_state this kernel is not known to write"),
    SWITCH_MISMATCHES(false, "context switches away from a thread that was not known to be on that CPU"),
    MISSING_WAKE_UPS(false, "sleeps that ended with no wake-up event; they are unknown"),
    DOUBTFUL_WAKE_UPS(false, "wake-ups whose waker cannot be told from the recorded events; their waits are unknown"),
    MALFORMED_SYNC_EVENTS(false, "sync events whose message is no span context"),
    NEWER_SYNC_EVENTS(false, "sync events from a newer emitter, left out; a newer Spanwake reads them"),
    LOGS_WITHOUT_SPAN(false, "span logs that precede any other event of their span, left out"),
    REPEATED_SYNC_EVENTS(false, "second starts of an open span and second ends of a closed one, left out"),
    SPANS_WITHOUT_START(false, "spans whose start was not recorded; they are left out of latency figures"),
    SPANS_WITHOUT_END(false, "spans whose end was not recorded; they are left out of latency figures"),
    SPANS_ACROSS_THREADS(false, "spans that ended on another thread than they started on; they are unknown"),
    OVERLAPPING_SPANS(false, "spans that overlap another on their thread without nesting; they are unknown"),
    SPANS_WITHOUT_THREAD(false, "spans whose thread is not in a kernel trace; they are unknown"),
    SPANS_ON_VIRTUAL_THREADS(false, "spans on virtual threads whose carriers are not known; they are unknown"),
    CYCLIC_PARENTS(false, "spans that are their own ancestor; each is taken as a request"),
    PACKETS_BEFORE_SENDING(
            false, "packets that seem to arrive before they were sent; they are given no time in flight");

    private final boolean dataLoss;
    private final String description;

    Counter(boolean dataLoss, String description) {
        this.dataLoss = dataLoss;
        this.description = description;
    }

    /** Whether it means that events are missing from the middle of the recording. */
    public boolean isDataLoss() {
        return dataLoss;
    }

    public String description() {
        return description;
    }
}
