package org.spanwake.core.providers;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import org.eclipse.tracecompass.tmf.core.dataprovider.DataProviderParameterUtils;
import org.spanwake.core.Requests;

/**
 * The parameters of one call to a data provider, parsed from Trace Compass's map.
 *
 * @param step the time that one pixel stands for
 */
public record Query(long from, long to, long step, Map<String, Object> parameters) {
    static Query of(Map<String, Object> parameters) {
        List<Long> times = requireNonNullElse(DataProviderParameterUtils.extractTimeRequested(parameters), List.of());
        if (times.isEmpty()) {
            return new Query(Long.MIN_VALUE, Long.MAX_VALUE, 1, parameters);
        }
        long from = times.get(0);
        long to = times.get(times.size() - 1);
        return new Query(from, to, times.size() <= 2 ? 1 : Math.max(1, (to - from) / (times.size() - 1)), parameters);
    }

    /** Whether the client named any items. An empty list is a way to ask for none. */
    boolean hasItems() {
        return parameters.containsKey(DataProviderParameterUtils.REQUESTED_ITEMS_KEY);
    }

    List<Long> items() {
        return requireNonNullElse(DataProviderParameterUtils.extractSelectedItems(parameters), List.of());
    }

    /** The spans among the requested items. A span's entry id is its index. */
    int[] spans(Requests requests) {
        return items().stream()
                .filter(id -> id >= 0 && id < requests.spans().size())
                .mapToInt(Long::intValue)
                .toArray();
    }
}
