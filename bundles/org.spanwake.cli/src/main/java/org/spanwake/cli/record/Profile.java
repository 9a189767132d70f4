package org.spanwake.cli.record;

/** A value of {@code --profile}: extra kernel events to record, beyond those that critical paths need. */
public enum Profile {
    SYSCALLS("lttng_statedump_file_descriptor,sched_process_free"),
    IO(SYSCALLS.events + ",block_rq_insert,block_rq_requeue,block_bio_backmerge,block_bio_frontmerge");

    /** The tracepoints to enable, separated by commas. Every profile also enables all system calls. */
    final String events;

    Profile(String events) {
        this.events = events;
    }
}
