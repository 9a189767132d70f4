package org.spanwake.engine.internal.path;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.model.stacks.StackTable;
import org.spanwake.engine.internal.model.stacks.Stacks;

/**
 * Gives each segment of a path, or each run of them, the code that it spent most time in. Stacks split no segment, so
 * a path has the same rows with and without them. Not thread-safe.
 */
public final class SegmentCode {
    private final Stacks stacks;
    private final PathCursor cursor;
    private final CodeFinder finder;
    private long time;

    public SegmentCode(MergedGraph graph, Stacks stacks) {
        this(new PathCursor(graph), stacks);
    }

    public SegmentCode(PathCursor cursor, Stacks stacks) {
        this.stacks = stacks;
        this.cursor = cursor;
        this.finder = new CodeFinder(stacks);
    }

    /** Starts on a span's path at a time. */
    public SegmentCode walk(int span, long from) {
        time = from;
        cursor.walk(span, from, Long.MAX_VALUE);
        return this;
    }

    /**
     * The code of the stretch from the end of the last one until a time. A stack is given only if stacks are known for
     * half of the stretch. It is the longest one with the application's frame that has most time.
     */
    public PathCode until(long end) {
        if (stacks.isEmpty()) {
            return PathCode.NONE;
        }
        long length = end - time;
        Map<PathCode, Long> times = new LinkedHashMap<>();
        while (time < end && (time < cursor.end() || cursor.next())) {
            PathCode code = finder.of(cursor, time);
            times.merge(code, Math.min(end, finder.end()) - time, Long::sum);
            time = Math.min(end, finder.end());
        }
        if (times.size() == 1) {
            return times.keySet().iterator().next();
        }
        PathCode own = main(times, PathCode::stack, length);
        String pause = largest(times, code -> true, PathCode::pause).orElse("");
        return new PathCode(
                own.stack(),
                own.awaited(),
                main(times, PathCode::holderStack, length).holderStack(),
                pause);
    }

    private PathCode main(Map<PathCode, Long> times, ToIntFunction<PathCode> stack, long length) {
        Predicate<PathCode> known = code -> stack.applyAsInt(code) != StackTable.EMPTY;
        if (2
                        * times.entrySet().stream()
                                .filter(entry -> known.test(entry.getKey()))
                                .mapToLong(Map.Entry::getValue)
                                .sum()
                < Math.max(1, length)) {
            return PathCode.NONE;
        }
        Function<PathCode, String> frame = code -> stacks.frameId(stack.applyAsInt(code));
        String most = largest(times, known, frame).orElseThrow();
        return largest(times, known.and(code -> frame.apply(code).equals(most)), code -> code)
                .orElseThrow();
    }

    private static <K> Optional<K> largest(
            Map<PathCode, Long> times, Predicate<PathCode> wanted, Function<PathCode, K> key) {
        Map<K, Long> sums = new LinkedHashMap<>();
        times.forEach((code, nanos) -> {
            if (wanted.test(code)) {
                sums.merge(key.apply(code), nanos, Long::sum);
            }
        });
        return sums.entrySet().stream().max(Map.Entry.comparingByValue()).map(Map.Entry::getKey);
    }
}
