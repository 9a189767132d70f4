package org.spanwake.engine.internal.source.golang;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes down what a reader says, in the words of test-traces/go/reference, and checks the listener's contract. */
final class Transcript implements GoroutineListener {
    record Line(long time, long goroutine, String text) {}

    final List<Line> lines = new ArrayList<>();
    final List<String> damage = new ArrayList<>();
    final List<Long> interruptions = new ArrayList<>();

    private final Map<Long, Long> running = new HashMap<>();
    private long now;

    static Transcript of(byte[]... parts) throws IOException {
        Transcript transcript = new Transcript();
        ExecutionTrace reader = new ExecutionTrace(transcript);
        for (byte[] part : parts) {
            reader.read(new ByteArrayInputStream(part), transcript.damage::add);
        }
        reader.end();
        require(transcript.running.isEmpty(), "a goroutine runs on after the trace");
        return transcript;
    }

    private static void require(boolean condition, String problem) {
        if (!condition) {
            throw new AssertionError(problem);
        }
    }

    private void add(long time, long goroutine, Object... fields) {
        require(time >= now, "time goes back");
        now = time;
        lines.add(new Line(
                time, goroutine, Stream.of(fields).map(Transcript::word).collect(Collectors.joining("\t"))));
    }

    private static String word(Object field) {
        return field instanceof GoStack stack
                ? stack.frames.stream()
                        .map(frame -> frame.function() + " " + frame.file() + ":" + frame.line() + ";")
                        .collect(Collectors.joining())
                : field.toString();
    }

    private void stop(long thread, long goroutine) {
        require(running.remove(thread, goroutine), "a goroutine stops that does not run");
    }

    @Override
    public void created(long time, long thread, long creator, long goroutine, GoStack entry, boolean blocked) {
        add(time, goroutine, "created", thread, creator, blocked, entry);
    }

    @Override
    public void started(long time, long thread, long goroutine, int p) {
        require(!running.containsValue(goroutine) && running.put(thread, goroutine) == null, "two starts in a row");
        add(time, goroutine, "started", thread, p);
    }

    @Override
    public void called(long start, long end, long thread, long goroutine, GoStack stack) {
        require(start <= end && running.get(thread) == goroutine, "a call is by a goroutine that does not run");
    }

    @Override
    public void yielded(long time, long thread, long goroutine, GoStack preempted) {
        stop(thread, goroutine);
        add(time, goroutine, "yielded", thread);
    }

    @Override
    public void blocked(long time, long thread, long goroutine, String reason, GoStack stack) {
        stop(thread, goroutine);
        add(time, goroutine, "blocked", thread, reason, stack);
    }

    @Override
    public void ended(long time, long thread, long goroutine) {
        stop(thread, goroutine);
        add(time, goroutine, "ended", thread);
    }

    @Override
    public void unblocked(long time, long thread, long waker, long goroutine, GoStack stack) {
        add(time, goroutine, "unblocked", thread, waker, stack);
    }

    @Override
    public void logged(long time, long thread, long goroutine, String category, String message) {
        add(time, goroutine, "logged", thread, category, message);
    }

    @Override
    public void assistBegan(long time, long thread, long goroutine, Assist assist, GoStack stack) {
        add(time, goroutine, "assist began", assist, stack);
    }

    @Override
    public void assistEnded(long time, long thread, long goroutine) {
        add(time, goroutine, "assist ended");
    }

    @Override
    public void pauseBegan(long time, long thread, long goroutine, String reason) {
        add(time, goroutine, "pause began", reason);
    }

    @Override
    public void pauseEnded(long time, long thread) {
        add(time, 0, "pause ended");
    }

    @Override
    public void interrupted(long time) {
        running.clear();
        interruptions.add(time);
    }
}
