package org.spanwake.engine.internal.model.syscalls;

import java.util.regex.Pattern;
import org.spanwake.engine.internal.model.kernel.Host;

/**
 * A thread that makes system calls. Its names are the last that it and its process had.
 *
 * @param thread its index among its host's threads, or -1 if it is known only from the context fields of events
 * @param pid negative if it is not known
 * @param group its name without the number that tells the threads of a pool apart
 */
public record CallingThread(Host host, int thread, int tid, int pid, String name, String process, String group) {
    /** The number at the end of a thread's name, such as {@code -3}, {@code #3}, {@code /u4:1} or {@code 3}. */
    private static final Pattern NUMBER = Pattern.compile("(?<=\\D)(/u?\\d+:\\d+H?|[-_#/:. ]*\\d+)$");

    /** Stands for the thread of a call that is followed only for its effect on descriptors. */
    public static final CallingThread NONE = new CallingThread(Host.untraced(-1), -1, 0, -1, "", "", "");

    public static String groupOf(String name) {
        String group = NUMBER.matcher(name).replaceFirst("");
        return group.isEmpty() ? name : group;
    }

    /** Whether it belongs to one of LTTng's daemons, which are no part of the workload. */
    public boolean isTracer() {
        return process.startsWith("lttng");
    }
}
