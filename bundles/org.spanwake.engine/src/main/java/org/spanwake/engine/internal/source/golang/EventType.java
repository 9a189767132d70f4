package org.spanwake.engine.internal.source.golang;

/**
 * The types of event, in the order of their numbers. An event has no length, so each type's count of arguments must be
 * known. They are from Go's {@code internal/trace/tracev2/events.go}.
 */
enum EventType {
    NONE,
    EVENT_BATCH,
    STACKS,
    STACK,
    STRINGS,
    STRING,
    CPU_SAMPLES,
    CPU_SAMPLE,
    FREQUENCY,
    PROCS_CHANGE(2),
    PROC_START(2),
    PROC_STOP(0),
    PROC_STEAL(3),
    PROC_STATUS(2),
    GO_CREATE(3),
    GO_CREATE_SYSCALL(1),
    GO_START(2),
    GO_DESTROY(0),
    GO_DESTROY_SYSCALL(0),
    GO_STOP(2),
    GO_BLOCK(2),
    GO_UNBLOCK(3),
    GO_SYSCALL_BEGIN(2),
    GO_SYSCALL_END(0),
    GO_SYSCALL_END_BLOCKED(0),
    GO_STATUS(3),
    STW_BEGIN(2),
    STW_END(0),
    GC_ACTIVE(1),
    GC_BEGIN(2),
    GC_END(1),
    GC_SWEEP_ACTIVE(1),
    GC_SWEEP_BEGIN(1),
    GC_SWEEP_END(2),
    GC_MARK_ASSIST_ACTIVE(1),
    GC_MARK_ASSIST_BEGIN(1),
    GC_MARK_ASSIST_END(0),
    HEAP_ALLOC(1),
    HEAP_GOAL(1),
    GO_LABEL(1),
    USER_TASK_BEGIN(4),
    USER_TASK_END(2),
    USER_REGION_BEGIN(3),
    USER_REGION_END(3),
    USER_LOG(4),
    // From 1.23.
    GO_SWITCH(2),
    GO_SWITCH_DESTROY(2),
    GO_CREATE_BLOCKED(3),
    GO_STATUS_STACK(4),
    EXPERIMENTAL_BATCH,
    // From 1.25.
    SYNC,
    CLOCK_SNAPSHOT,
    // From 1.26.
    END_OF_GENERATION;

    static final int MOST_ARGUMENTS = 4;

    private static final EventType[] ALL = values();

    /** With {@code GODEBUG=traceallocfree=1}, a thread's events include those of the heap, numbered from here. */
    private static final int FIRST_EXPERIMENTAL = 128;

    private static final int[] EXPERIMENTAL_ARGUMENTS = {3, 3, 1, 2, 2, 1, 2, 2, 1};

    /** How many numbers follow the time, in an event of a thread. Negative for the types that make up tables. */
    private final int arguments;

    EventType() {
        this(-1);
    }

    EventType(int arguments) {
        this.arguments = arguments;
    }

    /** The type with a number, or NONE. */
    static EventType of(int number) {
        return number >= 0 && number < ALL.length ? ALL[number] : NONE;
    }

    /** How many numbers follow the time in a thread's event with that number. Negative if there is no such event. */
    static int arguments(int number) {
        int experiment = number - FIRST_EXPERIMENTAL;
        return experiment >= 0 && experiment < EXPERIMENTAL_ARGUMENTS.length
                ? EXPERIMENTAL_ARGUMENTS[experiment]
                : of(number).arguments;
    }
}
