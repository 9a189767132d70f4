package org.spanwake.engine.internal.model.stacks;

import com.carrotsearch.hppc.LongIntHashMap;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.Interner;
import org.spanwake.engine.internal.store.NamedColumns;
import org.spanwake.engine.internal.store.Row;

/**
 * The frames and stacks of a recording. A stack is a number that stands for its innermost frame and its caller's stack,
 * so stacks share their outer frames. Several sources may add to it at once, so the numbers differ from run to run.
 */
public final class StackTable extends NamedColumns {
    /** The stack with no frames. */
    public static final int EMPTY = -1;

    /** Bounds the heap. A stack that was forgotten gets a second number, which costs only room in the columns. */
    private static final int MOST_REMEMBERED = 750_000;

    private final IntColumn callers = ints("caller");
    private final IntColumn innermost = ints("innermost");
    private final Interner<CodeFrame> frames = new Interner<>();
    private final LongIntHashMap numbers = new LongIntHashMap();

    public StackTable(@Nullable Row stored) {
        super(stored);
        if (stored != null) {
            stored.rows("frame", CodeFrame::load).forEach(frames::id);
        }
    }

    @Override
    public void save(Row row) {
        super.save(row);
        row.putRows("frame", frames.values(), CodeFrame::save);
    }

    /** The number of a stack. This looks every frame up, so a source should remember the answer. */
    public synchronized int add(List<CodeFrame> innermostFirst) {
        int stack = EMPTY;
        for (int i = innermostFirst.size() - 1; i >= 0; i--) {
            stack = push(stack, number(innermostFirst.get(i)));
        }
        return stack;
    }

    /** A frame's number, for {@link #push}. */
    public synchronized int number(CodeFrame frame) {
        return frames.id(frame);
    }

    /** The number of the stack that has one more frame than {@code caller}. */
    public synchronized int push(int caller, int frame) {
        long key = (long) caller << Integer.SIZE | frame;
        int stack = numbers.getOrDefault(key, EMPTY);
        if (stack == EMPTY) {
            if (numbers.size() == MOST_REMEMBERED) {
                numbers.clear();
            }
            stack = callers.size();
            callers.add(caller);
            innermost.add(frame);
            numbers.put(key, stack);
        }
        return stack;
    }

    /** Frees what only adding needs. The methods below may be called once all sources have finished. */
    public synchronized void finish() {
        numbers.release();
    }

    /** A stack without its innermost frame. */
    public int caller(int stack) {
        return callers.get(stack);
    }

    public CodeFrame innermost(int stack) {
        return frames.get(innermost.get(stack));
    }

    public List<CodeFrame> allFrames() {
        return frames.values();
    }

    /** A stack's frames, the innermost first. */
    public List<CodeFrame> frames(int stack) {
        List<CodeFrame> list = new ArrayList<>();
        for (int rest = stack; rest != EMPTY; rest = caller(rest)) {
            list.add(innermost(rest));
        }
        return list;
    }
}
