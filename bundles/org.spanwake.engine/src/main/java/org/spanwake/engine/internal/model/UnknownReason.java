package org.spanwake.engine.internal.model;

/** Why a recording cannot tell what an interval of time was spent on. */
public enum UnknownReason {
    BEFORE_TRACE("before the kernel trace began"),
    AFTER_TRACE("the kernel trace ends too early to tell"),
    LOST_EVENTS("events were lost"),
    UNSEEN("the thread's state is not in the trace"),
    NO_WAKE_UP("the wake-up was not recorded"),
    DOUBTFUL_WAKER("the waker cannot be told, because interrupts or sched_waking were not recorded"),
    UNRECORDED_INTERRUPT("woken by an interrupt that was not recorded"),
    OTHER_INTERRUPT("woken by the interrupt"),
    EXITED("the thread had exited"),
    NO_THREAD("the span has no known thread"),
    LOCK_HOLDER("waiting for a lock whose holder cannot be told"),
    INFERRED("there is no kernel data, and the path is inferred from the times of spans"),
    CIRCULAR("the waits that were inferred form a circle"),
    BETWEEN_THREADS("the span was current on no thread, and what it waited for cannot be told"),
    VIRTUAL_THREAD("the request was on a virtual thread or a task whose switches are not recorded"),
    SHARED_THREAD("a thread that works for many requests was busy with others or idle, and what this one waited"
            + " for cannot be told"),
    SEVERAL_CALLS("several calls were under way, and which was this request's cannot be told"),
    IDLE("the thread was waiting for work");

    private static final UnknownReason[] ALL = values();
    private final String description;

    UnknownReason(String description) {
        this.description = description;
    }

    public static UnknownReason of(int ordinal) {
        return ALL[ordinal];
    }

    public String description() {
        return description;
    }
}
