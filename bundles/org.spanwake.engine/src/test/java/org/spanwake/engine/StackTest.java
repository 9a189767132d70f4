package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.spanwake.engine.internal.analysis.findings.Finding;
import org.spanwake.engine.internal.analysis.summary.Summarizer;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.output.traces.ExportFormat;
import org.spanwake.engine.internal.output.traces.ExportJob;
import org.spanwake.engine.internal.path.Delay;
import org.spanwake.engine.internal.path.Segment;

/** Which time a stack speaks for, and what findings and outputs make of it. */
class StackTest extends StackScenario {
    private static final String PARSE = "shop.Shop.parse:5 " + SERVE;
    private static final String RENDER = "java.lang.String.format:1 shop.Shop.render:9 " + SERVE;
    private static final String CALL = "java.lang.Thread.sleep shop.Rates.call:77 " + SERVE;

    private String export(String id) throws IOException {
        StringWriter out = new StringWriter();
        ExportFormat format = ExportFormat.ALL.stream()
                .filter(one -> one.id().equals(id))
                .findFirst()
                .orElseThrow();
        format.write(new ExportJob(analysis, span -> true, Progress.NONE), out);
        return out.toString();
    }

    private Map<String, Long> folded() throws IOException {
        Map<String, Long> millis = new TreeMap<>();
        export("folded").lines().forEach(line -> {
            long ms = Math.round(Double.parseDouble(line.substring(line.lastIndexOf(' '))) / Lab.MS);
            String stack = line.substring(0, line.lastIndexOf(' '));
            if (ms > 0) {
                millis.put(
                        stack.replace("java.lang.Thread.run;org.apache.catalina.Valve.invoke;shop.Shop.serve", "..."),
                        ms);
            }
        });
        return millis;
    }

    @Test
    void methodsAreWeightedByRunningTimeAndNotBySamples() throws IOException {
        request(100, 300, 1, "get");
        // Another thread has the CPU from 150 to 250. The 40 ms of running between 140 and 280 are halved at 260.
        lab.run(150, 0, 77).run(250, 0, 1);
        IntStream.rangeClosed(101, 140).forEach(ms -> jfr.sample(ms, 1, PARSE));
        jfr.sample(280, 1, RENDER);
        analyzeRecorded();
        assertEquals(
                Map.of(
                        " get;...;shop.Shop.parse;running", 60L,
                        " get;...;shop.Shop.parse;preempted", 100L,
                        " get;...;shop.Shop.render;java.lang.String.format;running", 40L),
                withoutService(folded()));
    }

    private static Map<String, Long> withoutService(Map<String, Long> folded) {
        return folded.entrySet().stream()
                .collect(Collectors.toMap(
                        line -> line.getKey().substring(line.getKey().indexOf(' ')), Map.Entry::getValue));
    }

    @Test
    void aSampleNeverSpeaksForAnotherRequest() throws IOException {
        request(10, 20, 1, "before");
        request(20.001, 30, 1, "sampled");
        request(30.001, 40, 1, "after");
        jfr.sample(21, 1, PARSE);
        analyzeRecorded();
        assertEquals(List.of(""), framesAt("before", 19.99));
        assertEquals(List.of("shop.Shop.parse:5", "shop.Shop.parse:5"), framesAt("sampled", 20.01, 29.99));
        assertEquals(List.of(""), framesAt("after", 30.01));
    }

    @Test
    void aSampleSpeaksNeitherBeyondAWaitNorForLong() throws IOException {
        request(10, 600, 1, "get");
        sleep(20, 50, 1, CALL);
        jfr.sample(60, 1, PARSE);
        analyzeRecorded();
        assertEquals(
                List.of("", "shop.Rates.call:77", "shop.Shop.parse:5", "shop.Shop.parse:5", ""),
                framesAt("get", 15, 30, 51, 159, 161));
    }

    @Test
    void aSampleOfASleepingThreadSpeaksForThatSleepAlone() throws IOException {
        request(10, 60, 1, "get");
        lab.sleep(20, 0).timerWakes(50, 0, 1).run(50, 0, 1);
        jfr.nativeSample(40, 1, CALL);
        analyzeRecorded();
        assertEquals(List.of("", "shop.Rates.call:77", "shop.Rates.call:77", ""), framesAt("get", 19, 21, 49, 51));
    }

    /** "buy" waits for a monitor that "rates" holds while it sleeps. */
    private void contend() {
        request(10, 112, 1, "rates");
        request(19, 115, 2, "buy");
        sleep(15, 110, 1, CALL);
        park(20, 111, 2, 1);
    }

    @ParameterizedTest
    @CsvSource({"2, false", "20, true"})
    void aHoldersFrameIsQuotedOnlyIfItHasMoreThanASliverOfTheWait(int knownMs, boolean quoted) throws IOException {
        request(10, 112, 1, "rates");
        request(19, 115, 2, "buy");
        sleep(30, 30 + knownMs, 1, CALL);
        park(20, 111, 2, 1);
        jfr.waited("jdk.JavaMonitorEnter", 19.9, 111.1, 2, "shop.Shop.buy:240 " + SERVE, "shop.Prices");
        analyzeRecorded();
        String explanation = finding("lock-contention").explanation();
        assertEquals(quoted, explanation.contains("It was in Rates.call"), explanation);
    }

    @Test
    void aLockHasItsClassItsWaiterAndItsHoldersCode() throws IOException {
        contend();
        jfr.waited("jdk.JavaMonitorEnter", 19.9, 111.1, 2, "shop.Shop.buy:240 " + SERVE, "shop.Prices");
        analyzeRecorded();
        Finding finding = finding("lock-contention");
        assertHas(
                finding.summary(), "for a monitor in Shop.buy (line 240), held by rates in Rates.call while it slept.");
        assertHas(finding.explanation(), "The lock's class is shop.Prices (100%).");
        assertEquals(
                90,
                withoutService(folded())
                        .get(" buy;...;shop.Shop.buy;wait: lock;behind"
                                + " rates;...;shop.Rates.call;java.lang.Thread.sleep;timer"));
        assertEquals(
                "http-nio-8080-exec-1", segments("rates").get(0).lane().thread().name());
        assertHas(export("otlp"), "\"spanwake.holder_frame\",\"value\":{\"stringValue\":\"shop.Rates.call:77\"");
    }

    @Test
    void aWaiterWithNoStackIsNotGivenItsHolders() throws IOException {
        contend();
        analyzeRecorded();
        assertHas(finding("lock-contention").summary(), "for a lock, held by rates in Rates.call");
        assertEquals(List.of(""), framesAt("buy", 50));
    }

    @Test
    void theApplicationIsWhatItsPackagesSay() throws IOException {
        contend();
        analyzeRecorded();
        analysis = analysis.withPackages(List.of("org.apache", "sho"));
        assertEquals(List.of("org.apache.catalina.Valve.invoke:7"), framesAt("rates", 50));
    }

    @Test
    void stacksChangeNoRowOfAPath() throws IOException {
        contend();
        IntStream.range(0, 8).forEach(i -> jfr.sample(111.2 + 0.4 * i, 2, i % 2 == 0 ? PARSE : RENDER));
        analyze(lab);
        List<Long> without = segments("buy").stream().map(Segment::end).toList();
        analyzeRecorded();
        assertEquals(without, segments("buy").stream().map(Segment::end).toList());
        assertEquals(List.of("shop.Shop.parse:5", "shop.Shop.render:9"), framesAt("buy", 112, 112.4));
    }

    /** The summary adds up a queue's time once for all its waiters, and each must still get its own frame. */
    @Test
    void eachWaiterOfALongQueueHasItsOwnFrame() throws IOException {
        int waiters = 40;
        request(2, 101, 1, "first");
        for (int i = 1; i <= waiters; i++) {
            int tid = 10 + i;
            double released = 100 + 10 * (i - 1);
            int cpu = 1 + i % 2;
            lab.thread(tid, 9, "w")
                    .run(2 + i, 3, tid)
                    .start(2.1 + i, 3, 1000 + tid, "get")
                    .await(2.2 + i, 3, 256 * tid, 0);
            lab.release(released, i == 1 ? 0 : 3 - cpu, 256 * tid, tid, cpu).resume(released + 0.01, cpu, tid, 0);
            lab.end(released + 10.5, cpu, 1000 + tid);
            String frame = i % 2 == 0 ? "shop.Shop.even:2 " : "shop.Shop.odd:1 ";
            jfr.waited(
                    "jdk.ThreadPark",
                    2.15 + i,
                    released + 0.02,
                    tid,
                    frame + SERVE,
                    "java.util.concurrent.locks.ReentrantLock$FairSync");
            jfr.sample(released + 5, tid, PARSE);
        }
        analyzeRecorded();
        Map<String, Long> byFrame = Summarizer.summarize(analysis, Progress.NONE)
                .all()
                .by(blame -> blame.delay() == Delay.LOCK, blame -> blame.site().frame());
        // Waiter i sleeps for 87.8 + 9 i ms, and the odd numbers up to 39 add up to 400.
        assertEquals(Set.of("Shop.even (line 2)", "Shop.odd (line 1)"), byFrame.keySet());
        assertEquals(20 * 87.8 + 9 * 400, (double) byFrame.get("Shop.odd (line 1)") / Lab.MS, 1);
        assertEquals(20 * 87.8 + 9 * 420, (double) byFrame.get("Shop.even (line 2)") / Lab.MS, 1);
        assertHas(finding("lock-contention").summary(), "held by get in Shop.parse");
        assertHas(finding("lock-contention").explanation(), "java.util.concurrent.locks.ReentrantLock (100%)");
    }

    @Test
    void aSocketWaitHasItsCaller() throws IOException {
        request(10, 112, 1, "get");
        lab.send(19, 0, 1, 2, 100, 10).sleep(20, 0).deliver(110, 0, 2, 1, 500, 10, 1);
        jfr.waited(
                "jdk.SocketRead", 19.9, 110.1, 1, "sun.nio.ch.Net.read org.postgresql.Stream.read:3 shop.Db.query:8");
        analyzeRecorded();
        assertHas(finding("slow-dependency").summary(), " in Db.query (line 8).");
    }

    @ParameterizedTest
    @CsvSource({"true, a collection by G1New (cause: G1 Evacuation Pause)", "false, the JVM's operation ThreadDump"})
    void aPauseHasItsCollectorAndCause(boolean collects, String name) throws IOException {
        lab.thread(4, 9, "VM Thread").run(1, 3, 4);
        request(10, 112, 1, "get");
        park(20, 110, 1, 4);
        jfr.sample(15, 1, PARSE);
        if (collects) {
            jfr.collection(21, 109, "G1New", "G1 Evacuation Pause");
        } else {
            jfr.operation(21, 109, "ThreadDump");
        }
        analyzeRecorded();
        assertHas(finding("gc-pause").explanation(), "The pause was " + name + " (100%).");
        assertEquals(name, codeAt("get", 20.5).pause());
    }

    /** Twenty requests render for 10 ms. Every tenth then computes for 500 ms, in the stack that a function gives. */
    private Finding computing(int samplePeriod, IntFunction<String> extra) throws IOException {
        for (int i = 1; i <= 20; i++) {
            request(1000 * i, 1000 * i + (i % 10 == 0 ? 510 : 10), 1, "get");
            jfr.sample(1000 * i + 5, 1, RENDER);
            for (int ms = 15; i % 10 == 0 && ms < 510; ms += samplePeriod) {
                jfr.sample(1000 * i + ms, 1, extra.apply(ms / samplePeriod));
            }
        }
        analyzeRecorded();
        return finding("cpu-bound");
    }

    @Test
    void cpuBoundNamesTheMethodThatOnlySlowRequestsHave() throws IOException {
        Finding finding = computing(10, i -> "java.util.zip.CRC32.update shop.Shop.checksum:3 " + SERVE);
        assertHas(finding.summary(), ", mostly in Shop.checksum.");
        assertHas(
                finding.explanation(), "Shop.checksum takes 500 ms of a slow request, and was not seen in the others.");
        assertFalse(finding.explanation().contains("Shop.serve"), finding.explanation());
    }

    @Test
    void cpuBoundNamesTheCallerOfManySmallMethods() throws IOException {
        Finding finding = computing(10, i -> "shop.Steps.step" + i % 10 + ":1 shop.Shop.audit:3 " + SERVE);
        assertHas(finding.summary(), ", mostly in Shop.audit.");
    }

    @Test
    void cpuBoundNamesNoMethodIfTheTimeIsSpread() throws IOException {
        Finding finding = computing(10, i -> "shop.Steps.step" + i % 10 + ":1 java.lang.Thread.run");
        assertTrue(finding.summary().endsWith("of all request time)."), finding.summary());
        assertHas(finding.explanation(), "No method stands out in the slow requests' 102 samples");
    }

    @Test
    void cpuBoundDoesNotGuessFromFewSamples() throws IOException {
        Finding finding = computing(600, i -> "shop.Shop.checksum:3 " + SERVE);
        assertTrue(finding.summary().endsWith("of all request time)."), finding.summary());
        assertHas(finding.explanation(), "too few samples to name the code: the slow requests have 4 samples");
    }
}
