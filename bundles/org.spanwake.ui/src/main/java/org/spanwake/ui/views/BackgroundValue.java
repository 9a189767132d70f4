package org.spanwake.ui.views;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Holds a value that a view shows, and computes it again in the background whenever its inputs change. */
final class BackgroundValue<T> {
    private @Nullable T value;
    private List<?> inputs = List.of();

    /** The last value computed, or null. */
    @Nullable
    T get() {
        return value;
    }

    /**
     * Computes the value in the background and then shows it, unless the inputs equal those of the last call. Returns
     * whether they differ.
     */
    boolean update(ViewUpdater updater, List<?> newInputs, Supplier<T> compute, Consumer<T> show) {
        boolean changed = !newInputs.equals(inputs);
        if (changed) {
            inputs = newInputs;
            updater.inBackground(compute, newValue -> {
                value = newValue;
                show.accept(newValue);
            });
        }
        return changed;
    }

    void clear() {
        value = null;
        inputs = List.of();
    }
}
