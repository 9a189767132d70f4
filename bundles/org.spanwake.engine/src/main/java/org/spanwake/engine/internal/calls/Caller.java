package org.spanwake.engine.internal.calls;

import java.util.regex.Pattern;
import org.spanwake.engine.internal.hosts.Host;

/** A thread that makes system calls. Its names are the last that it and its process had. */
public final class Caller {
    /** What tells a pool's threads apart: {@code -3}, {@code #3}, {@code /u4:1} or {@code 3}. */
    private static final Pattern NUMBER = Pattern.compile("(?<=\\D)(/u?\\d+:\\d+H?|[-_#/:. ]*\\d+)$");

    final Call call = new Call(this);
    final DescriptorTable table;

    private final Host host;
    private final int thread;
    private final int tid;
    private final int pid;
    private final String name;
    private final String process;
    private final String group;

    Caller(Host host, int thread, int tid, int pid, String name, String process, DescriptorTable table) {
        this.host = host;
        this.thread = thread;
        this.tid = tid;
        this.pid = pid;
        this.name = name;
        this.process = process;
        this.group = groupOf(name);
        this.table = table;
    }

    /** A thread's name without the number at its end. */
    public static String groupOf(String name) {
        String group = NUMBER.matcher(name).replaceFirst("");
        return group.isEmpty() ? name : group;
    }

    public Host host() {
        return host;
    }

    /** Its index among its host's threads, or -1 if only a context tells of it. */
    int thread() {
        return thread;
    }

    public int tid() {
        return tid;
    }

    /** Negative if it is not known. */
    public int pid() {
        return pid;
    }

    public String name() {
        return name;
    }

    public String process() {
        return process;
    }

    public String group() {
        return group;
    }

    /** Whether it is of one of LTTng's daemons, which are no part of the workload. */
    boolean isTracer() {
        return process.startsWith("lttng");
    }
}
