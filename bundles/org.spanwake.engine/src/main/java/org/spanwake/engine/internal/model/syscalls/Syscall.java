package org.spanwake.engine.internal.model.syscalls;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.text.Words;

/**
 * One system call. A tracker reuses one object for all calls of a thread, to avoid allocation. So it is valid only
 * while its handler runs, and handlers must not change it.
 */
public final class Syscall {
    /** The file of a call whose descriptor or path the recording does not name. */
    public static final String UNRESOLVED = "(unresolved)";

    /** The file of a call that failed because its descriptor was not open. */
    public static final String NOT_OPEN = "(not open)";

    /** A tracepoint that fired on the thread's CPU during the call. */
    public record Tracepoint(long time, String name, String fields) {}

    public SyscallSignature signature = SyscallSignature.NONE;
    public CallingThread caller = CallingThread.NONE;
    public long start;
    public long end = Long.MIN_VALUE;

    /** As the kernel returned it: an error is its negated number. */
    public long result;

    /** The span that its thread worked for when it began, or {@link Spans#NONE}. */
    public int span;

    /** The descriptor that it uses, or -1. */
    public int descriptor;

    /** The path, socket or other object that it is about; empty if there is none. */
    public String file = "";

    /** What its descriptor refers to. For a call that makes a descriptor, what the new one refers to. */
    public @Nullable OpenFile open;

    /** The address of a connection that it makes or accepts, or the empty string. */
    public String peer = "";

    public final Set<SyscallFlag> flags = EnumSet.noneOf(SyscallFlag.class);

    /** The first few tracepoints within it, if the pass was asked for them, and how many more there were. */
    public final List<Tracepoint> tracepoints = new ArrayList<>();

    public int tracepointsLeftOut;
    private long[] numbers = {};
    private @Nullable String[] texts = {};

    /**
     * Resets this object for a new call. The arguments are in the order of the parameters, and a text is null where the
     * argument is a number.
     */
    public void begin(SyscallSignature newSignature, long time, long[] newNumbers, @Nullable String[] newTexts) {
        int count = newSignature.parameters.size();
        if (numbers.length < count) {
            numbers = new long[count];
            texts = new String[count];
        }
        System.arraycopy(newNumbers, 0, numbers, 0, count);
        System.arraycopy(newTexts, 0, texts, 0, count);
        signature = newSignature;
        start = time;
        result = 0;
        span = Spans.NONE;
        descriptor = -1;
        file = "";
        open = null;
        peer = "";
        flags.clear();
        tracepoints.clear();
        tracepointsLeftOut = 0;
    }

    public long number(String parameter, long fallback) {
        return number(signature.parameters.indexOf(parameter), fallback);
    }

    public long number(int index, long fallback) {
        return index < 0 || texts[index] != null ? fallback : numbers[index];
    }

    public @Nullable String text(int index) {
        return index < 0 ? null : texts[index];
    }

    public String name() {
        return signature.name;
    }

    public SyscallCategory category() {
        return signature.category();
    }

    public long duration() {
        return end - start;
    }

    /** Its arguments as text, such as {@code fd=3, count=5}. */
    public String arguments() {
        StringJoiner all = new StringJoiner(", ");
        for (int i = 0; i < signature.parameters.size(); i++) {
            String name = signature.parameters.get(i);
            String text = texts[i];
            all.add(name + "=" + (text == null ? ArgumentText.show(name, numbers[i]) : ArgumentText.quote(text)));
        }
        return (peer.isEmpty() ? all : all.add("peer=" + peer)).toString();
    }

    public boolean hasResult() {
        return signature.returns && !flags.contains(SyscallFlag.NO_END);
    }

    public boolean failed() {
        return Errno.of(result) != 0;
    }

    /** The name of its error, or the empty string. */
    public String errno() {
        return Errno.name(Errno.of(result));
    }

    /** Its result as text, such as {@code 5} or {@code -2 ENOENT}, or {@code ?} if it has none. */
    public String outcome() {
        return !hasResult() ? "?" : failed() ? result + " " + errno() : ArgumentText.show("", result);
    }

    public boolean reads() {
        return signature.effect == SyscallEffect.READS || signature.effect == SyscallEffect.READS_AT;
    }

    public boolean writes() {
        return signature.effect == SyscallEffect.WRITES;
    }

    public long bytesRead() {
        return reads() ? Math.max(0, result) : 0;
    }

    public long bytesWritten() {
        return writes() ? Math.max(0, result) : 0;
    }

    /** Whether its duration is in doubt. */
    public boolean isCut() {
        return flags.contains(SyscallFlag.NO_START)
                || flags.contains(SyscallFlag.NO_END)
                || flags.contains(SyscallFlag.LOST_EVENTS);
    }

    public String quality() {
        return Words.ids(flags);
    }
}
