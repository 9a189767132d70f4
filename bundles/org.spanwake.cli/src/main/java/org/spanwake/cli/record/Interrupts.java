package org.spanwake.cli.record;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import sun.misc.Signal;
import sun.misc.SignalHandler;

/**
 * Catches SIGINT, SIGTERM and SIGHUP while it is open, so that a recording can end in an orderly way. A shutdown hook
 * would not do, because it cannot choose the exit status.
 */
public final class Interrupts implements AutoCloseable {
    private final Map<Signal, SignalHandler> previousHandlers = new HashMap<>();
    private volatile @Nullable String received;

    public Interrupts() {
        for (String name : List.of("INT", "TERM", "HUP")) {
            Signal signal = new Signal(name);
            previousHandlers.put(signal, Signal.handle(signal, caught -> received = name));
        }
    }

    public boolean wasReceived() {
        return received != null;
    }

    /** Whether the signal came from Ctrl-C, which a terminal sends to the traced command too. */
    boolean wasKeyboard() {
        return "INT".equals(received);
    }

    @Override
    public void close() {
        previousHandlers.forEach(Signal::handle);
    }
}
