package org.spanwake.engine.internal.infer.network;

import java.util.Map;
import java.util.TreeMap;
import org.spanwake.engine.internal.model.kernel.Flow;
import org.spanwake.engine.internal.model.kernel.KernelThread;

/** A server, identified by its listening address and named after the process that answers on it. */
public final class Listener {
    private final Flow.Endpoint address;
    private final Map<String, Integer> responsesByProcess = new TreeMap<>();
    private String hostSuffix = "";

    Listener(Flow.Endpoint address) {
        this.address = address;
    }

    void answeredBy(KernelThread thread, String onHost) {
        responsesByProcess.merge(thread.processName(), 1, Integer::sum);
        hostSuffix = onHost;
    }

    public String address() {
        return address.toString();
    }

    /** Such as "postgres (127.0.0.1:5432)", after the process that sent most responses; else just the address. */
    public String name() {
        return responsesByProcess.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .map(busiest -> busiest.getKey() + " (" + address + ")" + hostSuffix)
                .orElseGet(this::address);
    }
}
