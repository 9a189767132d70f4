package org.spanwake.engine.internal.path;

import org.spanwake.engine.internal.model.stacks.Awaited;
import org.spanwake.engine.internal.model.stacks.StackTable;

/**
 * The code behind a stretch of a path. A stack that is not known is {@link StackTable#EMPTY}.
 *
 * @param stack where the request's own thread was
 * @param awaited what the runtime says that it waited for there
 * @param holderStack where the thread was that it waited for, such as a lock's holder
 * @param pause the collector and cause of a pause that held it, or the empty string
 */
public record PathCode(int stack, Awaited awaited, int holderStack, String pause) {
    public static final PathCode NONE = new PathCode(StackTable.EMPTY, Awaited.NOTHING, StackTable.EMPTY, "");
}
