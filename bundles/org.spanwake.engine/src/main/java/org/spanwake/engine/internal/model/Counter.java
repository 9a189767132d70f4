package org.spanwake.engine.internal.model;

/** Names each way in which a record can be missing, skipped or repaired, so that it can be counted and reported. */
public enum Counter {
    DISCARDED_EVENTS("events that the tracer discarded because its buffers were full"),
    MISSING_PACKETS("packets that were overwritten or deleted in the middle of a stream"),
    DAMAGED_PACKETS("packets that are cut off or corrupt; what follows the fault in each is left out"),
    MISSING_STREAMS("streams whose file is gone, and with it all events of one CPU"),
    UNREADABLE_FILES(
            "files in a trace's folder that are not its streams, or that are damaged at their start or cut off"),
    UNREADABLE_CGROUP_LOGS(
            "cgroups.csv and throttles.csv files that cannot be read; throttling is inferred without them"),
    CLOCK_STEPPED_BACK("events stamped earlier than the one before them, and given its time"),
    RECORDER_PAUSES("times that the flight recorder stopped tracing to save a snapshot; what happened then is unknown"),
    IGNORED_TRACES("traces that are neither LTTng kernel traces nor hold sync events"),
    SKIPPED_INPUTS("traces, streams and archives that cannot be read, so that spans or whole hosts may be missing"),
    IGNORED_FILES("links that lead nowhere, hidden files, and recordings and archives in other formats, left out"),
    SECOND_KERNEL_TRACES("kernel traces that are left out, as another tracer recorded the same host and time"),
    UNUSED_STACK_FILES(
            "JFR files that cannot be read or fit no process of the recording; only their stacks are missing"),
    STACKS_ON_WALL_CLOCK("JFR files that are placed by the wall clock; a stack is used only where its time is sure"),
    LOST_STACKS("times that JFR dropped events because its buffers were full; some stacks are missing"),
    UNUSED_GO_TRACES("execution traces of Go that cannot be read or fit no process; their spans are unknown"),
    DAMAGED_GO_TRACES("generations of Go's execution traces that are cut off or corrupt; their second is unknown"),
    UNKNOWN_THREAD_STATES("context switches whose prev_state this kernel is not known to write"),
    SWITCH_MISMATCHES("context switches away from a thread that was not known to be on that CPU"),
    MISSING_WAKE_UPS("sleeps that ended with no wake-up event; they are unknown"),
    DOUBTFUL_WAKE_UPS("wake-ups whose waker cannot be told from the recorded events; their waits are unknown"),
    MALFORMED_SYNC_EVENTS("sync events whose message is no span context"),
    NEWER_SYNC_EVENTS("sync events from a newer emitter, left out; a newer Spanwake reads them"),
    LOGS_WITHOUT_SPAN("span logs that precede any other event of their span, left out"),
    REPEATED_SYNC_EVENTS("second starts of an open span and second ends of a closed one, left out"),
    SPANS_WITHOUT_START("spans whose start was not recorded; they are left out of latency figures"),
    SPANS_WITHOUT_END("spans whose end was not recorded; they are left out of latency figures"),
    SPANS_ACROSS_THREADS("spans that left the thread that they started on; they are unknown"),
    OVERLAPPING_SPANS("spans that overlap another on their thread without nesting; they are unknown"),
    SPANS_WITHOUT_THREAD("spans whose thread is not in a kernel trace; they are unknown"),
    SPANS_ON_VIRTUAL_THREADS("spans on virtual threads or tasks whose switches are not recorded; they are unknown"),
    CYCLIC_PARENTS("spans that are their own ancestor; each is taken as a request"),
    BAD_SPAN_RECORDS("records in span files that cannot be read, skipped"),
    BAD_SPAN_VALUES("values in span files that cannot be read or believed, left out; their spans are kept"),
    DAMAGED_SPAN_FILES("span files that are cut off or corrupt; the whole spans before the fault are read"),
    IGNORED_SPAN_FILES("files in a folder that look like span files but hold no span that can be read"),
    MERGED_SPAN_RECORDS("records that repeat or complete a span of a file, merged with it"),
    SPANS_WITH_HASHED_IDS("spans of files whose ids are not hexadecimal; a hash stands for each such id"),
    SHARED_SPAN_IDS("spans of files that have another's id, as Zipkin's servers or a badly seeded client do, and are"
            + " given a new one"),
    MISSING_PARENTS("spans of files whose parent is nowhere; each is taken as a request"),
    SKEWED_SPANS("spans of files whose clock disagrees with their parent's or the recording's; it is allowed for"),
    SPANS_WITHOUT_SYNC_EVENTS(
            "spans of files that no sync event names, as on an untraced host; their paths are inferred"),
    SPANS_OUTSIDE_RECORDING(
            "spans of files in traces from before or after the recording, left out; give a file alone to analyse them"),
    SPANS_OF_EARLIER_EXPORT("kernel spans that an earlier export added to a recorded trace, left out"),
    SPANS_NOT_IN_FILES("recorded spans that are in no span file, as when they were not sampled or not yet exported"),
    TRACES_NOT_ON_SERVER("recorded traces that the Jaeger server does not have"),
    PACKETS_WITHOUT_HEADERS("wake-ups by packets that were recorded without headers; their senders are unknown"),
    PACKETS_BEFORE_SENDING("packets that seem to arrive before they were sent; they are given no time in flight");

    private final String description;

    Counter(String description) {
        this.description = description;
    }

    /** Whether it means that events are missing from the middle of the recording. */
    public boolean isDataLoss() {
        return this == DISCARDED_EVENTS
                || this == MISSING_PACKETS
                || this == DAMAGED_PACKETS
                || this == MISSING_STREAMS;
    }

    /** Whether it means that a whole file or folder was left out. Each of those is named. */
    public boolean isOmission() {
        return this == SKIPPED_INPUTS
                || this == IGNORED_FILES
                || this == IGNORED_SPAN_FILES
                || this == IGNORED_TRACES
                || this == SECOND_KERNEL_TRACES
                || this == UNREADABLE_FILES
                || this == UNUSED_GO_TRACES
                || this == UNUSED_STACK_FILES
                || this == DAMAGED_SPAN_FILES;
    }

    public String description() {
        return description;
    }
}
