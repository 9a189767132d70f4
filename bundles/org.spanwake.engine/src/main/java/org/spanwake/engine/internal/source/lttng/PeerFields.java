package org.spanwake.engine.internal.source.lttng;

import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.spanwake.ctf.Event;
import org.spanwake.ctf.Field;

/** Reads the address that LTTng adds to the entry of {@code connect} and to the exit of {@code accept}. */
final class PeerFields {
    static final Set<String> FIELDS = Set.of("family", "sport", "dport", "v4addr", "v6addr");

    private final ToLongFunction<Event> family;
    private final ToLongFunction<Event> port;
    private final int v4;
    private final int v6;

    PeerFields(EventFields fields, String portName) {
        family = fields.integer("family", 0);
        port = fields.integer(portName, 0);
        v4 = fields.slot("v4addr", Field.Shape.INTEGERS);
        v6 = fields.slot("v6addr", Field.Shape.INTEGERS);
    }

    long family(Event event) {
        return family.applyAsLong(event);
    }

    /** Formats the address and port. It is empty if the peer is not on IP, or the program did not ask for it. */
    String address(Event event) {
        if (v4 >= 0 && event.length(v4) == 4) {
            return join(event, v4, 10, ".") + ":" + port.applyAsLong(event);
        } else if (v6 >= 0 && event.length(v6) == 8) {
            return "[" + join(event, v6, 16, ":").replaceFirst("(^|:)0(:0)+(:|$)", "::") + "]:"
                    + port.applyAsLong(event);
        }
        return "";
    }

    private static String join(Event event, int slot, int radix, String separator) {
        return IntStream.range(0, event.length(slot))
                .mapToObj(i -> Long.toString(event.element(slot, i), radix))
                .collect(Collectors.joining(separator));
    }
}
