package org.spanwake.cli.record;

/** A value of {@code --profile}: extra kernel events to record, beyond those that critical paths need. */
public enum Profile {
    SYSCALLS("lttng_statedump_file_descriptor,sched_process_free", "sched/sched_process_free"),
    IO(
            SYSCALLS.events + ",block_rq_insert,block_rq_requeue,block_bio_backmerge,block_bio_frontmerge",
            SYSCALLS.tracepoints + " block/block_rq_insert block/block_rq_requeue block/block_bio_backmerge"
                    + " block/block_bio_frontmerge");

    /** LTTng's events, separated by commas. Every profile also enables all system calls. */
    final String events;

    /** The same in tracefs, separated by spaces. */
    final String tracepoints;

    Profile(String events, String tracepoints) {
        this.events = events;
        this.tracepoints = tracepoints;
    }
}
