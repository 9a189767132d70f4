package org.spanwake.engine.internal.infer.network;

import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.kernel.Flow;
import org.spanwake.engine.internal.model.kernel.KernelThread;

/** A server, identified by its listening address and named after the process that answers on it. */
public final class Listener {

    private final Map<String, Integer> responsesByProcess = new TreeMap<>();
    private String hostSuffix = "";
    // Each call's link has these, so they are made once. A race between threads would only make one twice.
    private @Nullable String name;
    private final String addressText;

    Listener(Flow.Endpoint address) {
        addressText = address.toString();
    }

    void answeredBy(KernelThread thread, String onHost) {
        responsesByProcess.merge(thread.processName(), 1, Integer::sum);
        hostSuffix = onHost;
        name = null;
    }

    public String address() {
        return addressText;
    }

    /** Such as "postgres (127.0.0.1:5432)", after the process that sent most responses; else just the address. */
    public String name() {
        String known = name;
        if (known == null) {
            known = responsesByProcess.entrySet().stream()
                    .max(Map.Entry.comparingByValue())
                    .map(busiest -> busiest.getKey() + " (" + addressText + ")" + hostSuffix)
                    .orElse(addressText);
            name = known;
        }
        return known;
    }
}
