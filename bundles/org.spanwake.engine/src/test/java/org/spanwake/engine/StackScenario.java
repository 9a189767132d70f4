package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.spanwake.engine.internal.analysis.findings.Finding;
import org.spanwake.engine.internal.analysis.findings.Findings;
import org.spanwake.engine.internal.analysis.summary.Summarizer;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.path.PathCode;
import org.spanwake.engine.internal.path.SegmentCode;

/** A JVM with pid 9 whose thread N runs on CPU N - 1, and its JFR file. */
abstract class StackScenario extends Scenario {
    static final String SERVE = "shop.Shop.serve:40 org.apache.catalina.Valve.invoke:7 java.lang.Thread.run:833";

    final Lab lab = new Lab().thread(9, 9, "java");
    final JfrWriter jfr = new JfrWriter();

    StackScenario() {
        for (int tid = 1; tid <= 3; tid++) {
            lab.thread(tid, 9, "http-nio-8080-e").run(1, tid - 1, tid);
            jfr.thread(tid, "http-nio-8080-exec-" + tid);
        }
    }

    void request(double start, double end, int tid, String operation) {
        long id = Math.round(10 * start) + tid;
        lab.start(start, tid - 1, id, operation).end(end, tid - 1, id);
    }

    /** A thread sleeps on a timer, inside a wait that begins and ends 0.1 ms beyond that. */
    void sleep(double from, double to, int tid, String stack) {
        lab.sleep(from, tid - 1).timerWakes(to, tid - 1, tid).run(to, tid - 1, tid);
        jfr.waited("jdk.ThreadSleep", from - 0.1, to + 0.1, tid, stack);
    }

    /** A thread parks until another one wakes it. */
    void park(double from, double to, int tid, int waker) {
        lab.await(from, tid - 1, 256 * tid, 0).release(to, waker - 1, 256 * tid, tid, tid - 1);
        lab.resume(to + 0.01, tid - 1, tid, 0);
    }

    /** Analyses the lab with its file as the recorder saves it. */
    void analyzeRecorded() throws IOException {
        jfr.anchored().write(folder.resolve("jfr/9-1.jfr"));
        analyze(lab);
    }

    PathCode codeAt(String operation, double ms) {
        long time = Lab.EPOCH + Lab.nanos(ms);
        return new SegmentCode(analysis.graph(), analysis.stacks())
                .walk(span(operation), time)
                .until(time + 1);
    }

    /** The request's frame at each of some times. */
    List<String> framesAt(String operation, double... times) {
        return Arrays.stream(times)
                .mapToObj(ms -> analysis.stacks().frameId(codeAt(operation, ms).stack()))
                .toList();
    }

    Finding finding(String id) {
        return Findings.of(Summarizer.summarize(analysis, Progress.NONE)).stream()
                .filter(finding -> finding.id().equals(id))
                .findFirst()
                .orElseThrow();
    }

    static void assertHas(String text, String part) {
        assertTrue(text.contains(part), text);
    }
}
