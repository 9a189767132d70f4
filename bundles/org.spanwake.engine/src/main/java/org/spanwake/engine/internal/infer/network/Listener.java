package org.spanwake.engine.internal.infer.network;

import java.util.Map;
import java.util.TreeMap;
import org.spanwake.engine.internal.model.kernel.Flow;
import org.spanwake.engine.internal.model.kernel.KernelThread;

/** A listening address, with all the processes and threads that serve it. */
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

    /** The process that sent most of its responses, or the empty string if none is traced. */
    public String process() {
        return responsesByProcess.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .orElse("");
    }

    /** Such as "postgres (127.0.0.1:5432)". */
    public String name() {
        return responsesByProcess.isEmpty() ? address() : process() + " (" + address + ")" + hostSuffix;
    }
}
