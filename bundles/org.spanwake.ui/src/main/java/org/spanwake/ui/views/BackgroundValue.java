package org.spanwake.ui.views;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Something that a view shows, which is computed in the background whenever what it depends on changes. */
final class BackgroundValue<T> {
    private @Nullable T value;
    private List<?> inputs = List.of();

    /** The last that was computed, or null. */
    @Nullable
    T get() {
        return value;
    }

    /** Does nothing if the inputs are those of the last call. */
    void update(ViewUpdater follower, List<?> newInputs, Supplier<T> compute, Consumer<T> show) {
        if (!newInputs.equals(inputs)) {
            inputs = newInputs;
            follower.inBackground(compute, computed -> {
                value = computed;
                show.accept(computed);
            });
        }
    }

    void clear() {
        value = null;
        inputs = List.of();
    }
}
