package org.spanwake.engine.internal.calls;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.kernel.CallEffect;
import org.spanwake.engine.internal.sync.Spans;
import org.spanwake.engine.internal.text.Words;

/** A system call that has ended. Each thread has one such object, which is valid only while its handler runs. */
public final class Call {
    /** The file of a call whose descriptor or path the recording does not name. */
    public static final String UNRESOLVED = "(unresolved)";

    /** The file of a call that failed because its descriptor was not open. */
    public static final String NOT_OPEN = "(not open)";

    private static final int MAX_EVENTS = 32;
    private static final Signature NONE = new Signature("", List.of());

    /** A tracepoint that fired on the thread's CPU during the call. */
    public record Inside(long time, String name, String fields) {}

    Signature signature = NONE;
    long[] numbers = {};

    @Nullable
    String[] texts = {};

    boolean underWay;
    long start;
    long end = Long.MIN_VALUE;
    long result;
    int span;
    int descriptor;
    String file = "";

    /** What the call's descriptor refers to; for a call that makes one, what that refers to. */
    @Nullable
    OpenFile open;

    /** The address of a connection that it makes or accepts, and that address's family. */
    String peer = "";

    long family;

    private final Caller caller;
    private final Set<Flaw> flaws = EnumSet.noneOf(Flaw.class);
    private final List<Inside> inside = new ArrayList<>();
    private int insideLeftOut;

    Call(Caller caller) {
        this.caller = caller;
    }

    void begin(Signature newSignature, long time) {
        signature = newSignature;
        if (numbers.length < signature.parameters.size()) {
            numbers = new long[signature.parameters.size()];
            texts = new String[numbers.length];
        }
        Arrays.fill(texts, null);
        underWay = true;
        start = time;
        result = 0;
        span = Spans.NONE;
        descriptor = -1;
        file = "";
        open = null;
        peer = "";
        family = 0;
        flaws.clear();
        inside.clear();
        insideLeftOut = 0;
    }

    void flag(Flaw flaw) {
        flaws.add(flaw);
    }

    void note(long time, String name, Supplier<String> fields) {
        if (inside.size() < MAX_EVENTS) {
            inside.add(new Inside(time, name, fields.get()));
        } else {
            insideLeftOut++;
        }
    }

    long number(String parameter, long fallback) {
        return number(signature.parameters.indexOf(parameter), fallback);
    }

    long number(int place, long fallback) {
        return place < 0 || texts[place] != null ? fallback : numbers[place];
    }

    @Nullable
    String text(int place) {
        return place < 0 ? null : texts[place];
    }

    public Caller caller() {
        return caller;
    }

    public String name() {
        return signature.name;
    }

    public Category category() {
        return signature.category;
    }

    public long start() {
        return start;
    }

    public long end() {
        return end;
    }

    public long duration() {
        return end - start;
    }

    /** The span that its thread worked for when it began, or {@link Spans#NONE}. */
    public int span() {
        return span;
    }

    /** Such as {@code fd=3, count=5}. */
    public String arguments() {
        StringJoiner all = new StringJoiner(", ");
        for (int i = 0; i < signature.parameters.size(); i++) {
            String name = signature.parameters.get(i);
            String text = texts[i];
            all.add(name + "=" + (text == null ? Fields.show(name, numbers[i]) : Fields.quote(text)));
        }
        return (peer.isEmpty() ? all : all.add("peer=" + peer)).toString();
    }

    public boolean hasResult() {
        return signature.returns && !has(Flaw.NO_END);
    }

    /** As the kernel returned it: an error is its negated number. */
    public long result() {
        return result;
    }

    public boolean failed() {
        return Errno.of(result) != 0;
    }

    /** Empty unless it failed. */
    public String errno() {
        return Errno.name(Errno.of(result));
    }

    /** Such as {@code 5}, {@code -2 ENOENT}, or {@code ?} for none. */
    public String outcome() {
        return !hasResult() ? "?" : failed() ? result + " " + errno() : Fields.show("", result);
    }

    /** The descriptor that it uses, or -1. */
    public int descriptor() {
        return descriptor;
    }

    /** The path, socket or other object that it is about; empty if none. */
    public String file() {
        return file;
    }

    /** Whether its descriptor is known to be that of a file outside /dev, /proc and /sys. */
    public boolean isOnStorage() {
        return open != null && open.isOnStorage();
    }

    boolean reads() {
        return signature.effect == CallEffect.READS || signature.effect == CallEffect.READS_AT;
    }

    boolean writes() {
        return signature.effect == CallEffect.WRITES;
    }

    public long bytesRead() {
        return reads() ? Math.max(0, result) : 0;
    }

    public long bytesWritten() {
        return writes() ? Math.max(0, result) : 0;
    }

    public boolean has(Flaw flaw) {
        return flaws.contains(flaw);
    }

    Set<Flaw> flaws() {
        return flaws;
    }

    /** Whether its duration is not known for sure. */
    public boolean isCut() {
        return has(Flaw.NO_START) || has(Flaw.NO_END) || has(Flaw.LOST_EVENTS);
    }

    public String quality() {
        return Words.ids(flaws);
    }

    /** The first few tracepoints within it, if the pass was asked for them. */
    List<Inside> inside() {
        return inside;
    }

    int insideLeftOut() {
        return insideLeftOut;
    }
}
