package org.spanwake.engine.internal.kernel;

import java.util.List;
import org.spanwake.ctf.model.CtfException;

/** Reads the events that bracket reclaim and the slow paths of page faults into their threads' {@link MemoryStalls}. */
final class MemoryEvents {
    private MemoryEvents() {}

    static void bind(EventBinder events) throws CtfException {
        bracket(events, "mm_vmscan_direct_reclaim_begin", "mm_vmscan_direct_reclaim_end", MemoryStall.RECLAIM);
        bracket(events, "mm_vmscan_memcg_reclaim_begin", "mm_vmscan_memcg_reclaim_end", MemoryStall.CGROUP_RECLAIM);
        // The kernel has no event for a major fault, so the recorder probes filemap_fault and do_swap_page.
        for (String probe : List.of("spanwake_file_fault", "spanwake_swap_fault")) {
            bracket(events, probe + "_entry", probe + "_exit", MemoryStall.MAJOR_FAULT);
        }
    }

    private static void bracket(EventBinder events, String begin, String end, MemoryStall kind) throws CtfException {
        if (!events.names().contains(end)) {
            return;
        }
        events.on(begin, (event, cpu) -> {
            if (cpu.current != null) {
                cpu.current.stalls().begin(event.time(), kind);
            }
        });
        events.on(end, (event, cpu) -> {
            if (cpu.current != null) {
                cpu.current.stalls().end(event.time(), kind);
            }
        });
    }
}
