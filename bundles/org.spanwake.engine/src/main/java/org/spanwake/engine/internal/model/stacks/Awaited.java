package org.spanwake.engine.internal.model.stacks;

/**
 * What a runtime says that a thread waited for. There should be few of these, so none names an address or a file.
 *
 * @param kind the words that follow "waited for", such as "a monitor" or "a channel"; empty if it does not say
 * @param lockClass the class or type of a lock; else empty
 */
public record Awaited(String kind, String lockClass) {
    public static final Awaited NOTHING = new Awaited("", "");
}
