package org.spanwake.engine.internal.model;

/** Every way in which a record can be missing, skipped or repaired. */
public enum Counter {
    DISCARDED_EVENTS(true, "events that the tracer discarded because its buffers were full"),
    MISSING_PACKETS(true, "packets that were overwritten or deleted in the middle of a stream"),
    DAMAGED_PACKETS(true, "packets that are cut off or corrupt; what follows the fault in each is left out"),
    MISSING_STREAMS(true, "streams whose file is gone, and with it all events of one CPU"),
    UNREADABLE_FILES(
            false,
            "files in a trace's folder that are not its streams," + " or that are damaged at their start or cut off"),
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
    BAD_SPAN_RECORDS(false, "records in span files that cannot be read, skipped"),
    DAMAGED_SPAN_FILES(false, "span files that are cut off or corrupt; the whole spans before the fault are read"),
    IGNORED_SPAN_FILES(false, "files in a folder that look like span files but hold no span"),
    MERGED_SPAN_RECORDS(false, "records that repeat or complete a span of a file, merged with it"),
    SPANS_WITH_HASHED_IDS(false, "spans of files whose ids are not hexadecimal; a hash stands for each such id"),
    SHARED_SPAN_IDS(false, "spans of files that have another's id, as Zipkin's servers do, and are given a new one"),
    MISSING_PARENTS(false, "spans of files whose parent is nowhere; each is taken as a request"),
    SKEWED_SPANS(
            false, "spans of files whose clock disagrees with their parent's or the recording's; it is allowed for"),
    SPANS_WITHOUT_SYNC_EVENTS(
            false, "spans of files that no sync event names, as on an untraced host; their paths are inferred"),
    SPANS_OUTSIDE_RECORDING(
            false,
            "spans of files in traces from before or after the recording, left out; give a file alone to analyse them"),
    SPANS_OF_EARLIER_EXPORT(false, "kernel spans that an earlier export added to a recorded trace, left out"),
    SPANS_NOT_IN_FILES(
            false, "recorded spans that are in no span file, as when they were not sampled or not yet exported"),
    TRACES_NOT_ON_SERVER(false, "recorded traces that the Jaeger server does not have"),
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
