package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.spanwake.engine.internal.model.spans.Spans;

/** Events from rings have no CPU. Here process 10 is in a container, where it is process 1, and process 20 is not. */
class RingThreadsTest extends Scenario {
    private static final int UNSEEN = -1;

    private final Lab lab = new Lab()
            .thread(10, 10, "boxed")
            .thread(11, 10, "listed")
            .thread(20, 20, "plain")
            .run(1, 0, 20)
            .run(1, 1, 10);

    private void span(String name, int pid, int vtid, int tid) {
        lab.user.contexts("vtid", "vpid", "host_pid", "host_tid");
        String ids = "%032x %016x ".formatted(1, 1);
        for (String method : new String[] {"start", "end"}) {
            boolean start = method.equals("start");
            Object[] fields = {
                "vpid",
                pid == 10 ? 1 : pid,
                "host_pid",
                pid,
                "host_tid",
                tid,
                "msg",
                ids + (start ? "0".repeat(16) + " 1 " + name : "0"),
                "logger_name",
                "org.spanwake.sync.v1",
                "method_name",
                method
            };
            lab.sync(start ? 10 : 20, 0, vtid, "lttng_jul:event", fields);
        }
    }

    private void fork(int cpu, int pid, int tid) {
        lab.event(
                2, cpu, "sched_process_fork", "parent_tid", pid, "parent_pid", pid, "child_tid", tid, "child_pid", pid);
    }

    private void assertNoThread() throws IOException {
        analyze(lab);
        assertEquals(Spans.NONE, analysis.spans().thread(span("R")));
    }

    @Test
    void theIdFromProcfsDecidesAndNotTheNumberOfTheStream() throws IOException {
        span("R", 10, 2, 11);
        analyze(lab.run(1, 2, 11));
        assertPath("R", "10-20 running listed for R");
    }

    @Test
    void aShortLivedThreadInAContainerIsFoundByTheResultOfClone() throws IOException {
        fork(1, 10, 12);
        lab.exit(3, 1, "clone3", 20).run(4, 2, 12);
        span("R", 10, 20, UNSEEN);
        analyze(lab);
        assertPath("R", "10-20 running t12 for R");
    }

    @Test
    void aShortLivedThreadOnTheHostNeedsNoClone() throws IOException {
        fork(0, 20, 21);
        span("R", 20, 21, UNSEEN);
        analyze(lab.run(4, 2, 21));
        assertPath("R", "10-20 running t21 for R");
    }

    @Test
    void theResultOfAnotherCallIsNoThreadId() throws IOException {
        fork(1, 10, 12);
        lab.exit(3, 1, "read", 12).run(4, 2, 12);
        span("R", 10, 12, UNSEEN);
        assertNoThread();
    }

    @Test
    void aRingCannotClaimAThreadOfAnotherProcess() throws IOException {
        span("R", 20, 10, UNSEEN);
        assertNoThread();
    }
}
