package org.spanwake.cli.record;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import sun.misc.Signal;
import sun.misc.SignalHandler;

/** While open, notes the signals that would end this process. A shutdown hook could not choose the exit status. */
final class Interrupts implements AutoCloseable {
    private final Map<Signal, SignalHandler> former = new HashMap<>();
    private volatile @Nullable String received;

    Interrupts() {
        for (String name : List.of("INT", "TERM", "HUP")) {
            Signal signal = new Signal(name);
            former.put(signal, Signal.handle(signal, caught -> received = name));
        }
    }

    boolean hasCome() {
        return received != null;
    }

    /** Whether it was Ctrl-C, which a terminal sends to the traced command too. */
    boolean wasKeyboard() {
        return "INT".equals(received);
    }

    @Override
    public void close() {
        former.forEach(Signal::handle);
    }
}
