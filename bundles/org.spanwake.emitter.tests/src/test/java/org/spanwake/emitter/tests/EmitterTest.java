package org.spanwake.emitter.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.spanwake.emitter.tests.Programs.AGENT;
import static org.spanwake.emitter.tests.Programs.classPath;
import static org.spanwake.emitter.tests.Programs.emitter;
import static org.spanwake.emitter.tests.Programs.java;
import static org.spanwake.emitter.tests.Programs.record;
import static org.spanwake.emitter.tests.Programs.run;

import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.spanwake.emitter.tests.Programs.Running;

/** Each way of adding an emitter, in a JVM of its own, against the events that the format prescribes for one order. */
class EmitterTest {
    @RegisterExtension
    static final Daemon DAEMON = new Daemon();

    private static final String JAEGER = """
            a start@shop TRACE ORDER 0000000000000000 1 order
            a attach TRACE ORDER 1
            a log TRACE ORDER in stock
            a start@shop TRACE PAY ORDER 1 pay
            a attach TRACE PAY 1
            a attach TRACE ORDER 1
            a end TRACE PAY 2 pay by card
            a detach
            a attach TRACE ORDER 1
            a detach
            b attach TRACE ORDER 1
            b detach
            b end TRACE ORDER 0 order (timed)
            """;
    private static final String OTEL = JAEGER.replace("a log TRACE ORDER in stock\n", "");

    /** A configuration file with a sampler and an exporter of its own, which prints the spans. */
    private static final String OTEL_FILE = """
            file_format: "1.0"
            resource: {attributes: [{name: service.name, value: shop}]}
            tracer_provider:
              sampler: {parent_based: {root: {always_on: {}}}}
              processors: [{simple: {exporter: {console: {}}}}]
            """;

    @TempDir
    Path folder;

    @TempDir
    Path scratch;

    private Running last;

    private static String withUnsampled(String story) {
        return story.replace("a detach\na attach TRACE ORDER 1\n", """
                a start@shop TRACE HIDDEN ORDER 0 hidden
                a attach TRACE HIDDEN 0
                a attach TRACE ORDER 1
                a end TRACE HIDDEN 0 hidden
                """);
    }

    private String story(Object... arguments) throws Exception {
        last = run(record(folder, arguments));
        assertEquals(0, last.status(), last.err());
        return SyncEvents.story(folder, last.out());
    }

    @ParameterizedTest
    @ValueSource(strings = {"library", "resolver"})
    void jaegerWithTheJar(String way) throws Exception {
        // Last, so that the resolver meets Jaeger's own factory first.
        String path = classPath() + ":" + emitter("jaeger");
        assertEquals(JAEGER, story("--no-agent", "--", java("-cp", path, "sample.JaegerApp", way)));
    }

    @Test
    void jaegerUnmodifiedInAChildOfTheCommand() throws Exception {
        assertEquals(
                JAEGER,
                story("--", "sh", "-c", "\"$@\"; :", "-", java("-cp", classPath(), "sample.JaegerApp", "plain")));
    }

    @Test
    void jaegerUnsampled() throws Exception {
        assertEquals(
                withUnsampled(JAEGER),
                story("--unsampled", "--", java("-cp", classPath(), "sample.JaegerApp", "plain")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"lttng", "tracefs"})
    void severalCopiesInOneJvmEmitEachEventOnce(String tracer) throws Exception {
        String story = story(
                "--tracer",
                tracer,
                "--",
                java(
                        "-Dapplication.path=" + classPath(emitter("jaeger")),
                        "-cp",
                        Programs.CLASSES,
                        "sample.Container",
                        "library",
                        "plain",
                        "library"));
        assertEquals(JAEGER.repeat(3), story.replaceAll("(?m)^[cd] ", "b "));
    }

    @Test
    void anApplicationThatUsesLttngItselfKeepsItsHandler() throws Exception {
        Path jar = Path.of("/usr/share/java/lttng-ust-agent-jul.jar");
        Path libraries = Path.of("/usr/lib/x86_64-linux-gnu/jni");
        assumeTrue(Files.exists(jar) && Files.exists(libraries), "not Debian on x86-64");
        List<String> options = List.of("-Dlogs.to.lttng=true", "-Djava.library.path=" + libraries);
        assertEquals(JAEGER, story("--", java(options, "-cp", classPath(jar), "sample.JaegerApp", "plain")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"lttng", "tracefs"})
    void whatAnApplicationLogsCannotHurtIt(String tracer) throws Exception {
        String story = story("--tracer", tracer, "--", java("-cp", classPath(), "sample.JaegerApp", "plain", "odd"));
        assertEquals(
                JAEGER.replace("0 order (", "0 (")
                        .replace("b attach", "a log TRACE ORDER " + "x".repeat(1000) + "\nb attach"),
                story);
        assertEquals(
                1,
                last.notices().stream()
                        .filter(line -> line.contains("was not emitted"))
                        .count());
    }

    @ParameterizedTest
    @ValueSource(strings = {"library", "autoconfigure"})
    void otelWithTheJarAndTheAgentAddsNothing(String way) throws Exception {
        assertEquals(OTEL, story("--", java("-cp", classPath(emitter("otel")), "sample.OtelApp", way)));
    }

    @Test
    void otelUnmodified() throws Exception {
        assertEquals(OTEL, story("--", java("-cp", classPath(), "sample.OtelApp", "plain")));
    }

    @Test
    void aJvmThatLttngDoesNotReachIsRecordedBesideItByItsRing() throws Exception {
        List<String> command = java("-Dspanwake.transport=ring", "-cp", classPath(), "sample.OtelApp", "plain");
        assertEquals(OTEL, story("--tracer", "lttng", "--", command));
    }

    @Test
    void aUsersOwnSessionLosesNothingToARecorderOfRings() throws Exception {
        Programs.lttng("create", "own", "--output", scratch);
        try {
            Programs.lttng("enable-event", "-s", "own", "-j", "org.spanwake.sync.v1");
            Programs.lttng(
                    "add-context", "-s", "own", "-u", "-t", "vtid", "-t", "vpid", "-t", "pid_ns", "-t", "procname");
            Programs.lttng("start", "own");
            try (Running server =
                    Programs.start(java(AGENT, "-Dspanwake.wait=30", "-cp", classPath(), "sample.Server"))) {
                server.serve("before", 0, 1);
                try (Running recorder = Programs.start(record(
                        folder, "--tracer", "tracefs", "--pid", server.process().pid()))) {
                    recorder.awaitNotice("recording to");
                    server.serve("during", 0, 1);
                    recorder.signal("INT");
                    assertEquals(0, recorder.status());
                }
            }
        } finally {
            Programs.lttng("destroy", "own");
        }
        assertEquals(List.of("before", "during"), SyncEvents.ended(scratch));
        assertEquals(List.of("during"), SyncEvents.ended(folder));
    }

    @Test
    void otelAgentGetsTheExtensionBesideItsOwn() throws Exception {
        Path settings = Files.writeString(scratch.resolve("otel.properties"), "otel.javaagent.extensions=" + scratch);
        String story = story(
                "--unsampled",
                "--",
                java(
                        "-javaagent:" + Programs.OTEL_AGENT,
                        "-Dotel.javaagent.configuration-file=" + settings,
                        "-cp",
                        classPath(),
                        "sample.OtelApp",
                        "global"));
        assertEquals(withUnsampled(OTEL), story);
        assertTrue(last.out().contains("extensions: " + scratch + "," + emitter("otel")), last.out());
    }

    private String configFile(String text) throws Exception {
        return "-Dotel.config.file=" + Files.writeString(scratch.resolve("otel.yaml"), text);
    }

    private static String olderAgent(String version) {
        return "-javaagent:" + Programs.TARGET.resolve("older-agents/opentelemetry-javaagent-" + version + ".jar");
    }

    private void assertOnlySampledSpansWereExported() throws Exception {
        assertTrue(last.err().contains("'pay by card'") && !last.err().contains("'hidden'"), last.err());
    }

    @Test
    void otelAgentWithAConfigurationFile() throws Exception {
        List<String> options = List.of("-javaagent:" + Programs.OTEL_AGENT, configFile(OTEL_FILE));
        assertEquals(
                withUnsampled(OTEL),
                story("--unsampled", "--", java(options, "-cp", classPath(), "sample.OtelApp", "global")));
        assertOnlySampledSpansWereExported();
    }

    @Test
    void anOlderOtelAgentWithAConfigurationFileSaysWhatItLacks() throws Exception {
        List<String> options = List.of(olderAgent("2.26.1"), configFile(OTEL_FILE));
        assertEquals(
                withUnsampled(OTEL).replaceAll("a (start@shop|end) TRACE HIDDEN.*\n", ""),
                story("--unsampled", "--", java(options, "-cp", classPath(), "sample.OtelApp", "global")));
        assertOnlySampledSpansWereExported();
        assertTrue(last.err().contains("unsampled spans are not recorded"), last.err());
    }

    @Test
    void anOtelAgentWithNoHookForConfigurationFilesStillTakesTheExtension() throws Exception {
        assertEquals(OTEL, story("--", java(olderAgent("1.32.0"), "-cp", classPath(), "sample.OtelApp", "global")));
    }

    @Test
    void otelWithTheJarAndAConfigurationFile() throws Exception {
        List<String> options = List.of(configFile(OTEL_FILE), "-cp", classPath(emitter("otel")));
        assertEquals(OTEL, story("--no-agent", "--", java(options, "sample.OtelApp", "autoconfigure")));
        assertOnlySampledSpansWereExported();
    }

    @Test
    void aConfigurationFileNeedsNoTracerProvider() throws Exception {
        String file = configFile(OTEL_FILE.substring(0, OTEL_FILE.indexOf("tracer_provider")));
        List<String> options = List.of(file, "-cp", classPath(emitter("otel")));
        assertEquals(withUnsampled(OTEL), story("--unsampled", "--", java(options, "sample.OtelApp", "autoconfigure")));
    }

    @Test
    void aWrapperThatComesTooLateSaysSo() throws Exception {
        String story = story("--no-agent", "--", java("-cp", classPath(emitter("otel")), "sample.OtelApp", "late"));
        assertEquals(OTEL.replaceAll("(?m)^. (attach|detach).*\n", ""), story);
        assertTrue(last.err().contains("before the first use of a context"), last.err());
    }

    @ParameterizedTest
    @ValueSource(strings = {"lttng", "tracefs"})
    void otelsEventsAndErrorsAreLogsThatKnowTheirAge(String tracer) throws Exception {
        story("--tracer", tracer, "--", java("-cp", classPath(), "sample.OtelApp", "plain", "events"));
        List<SyncEvents.Line> logs = SyncEvents.read(folder).stream()
                .filter(line -> line.kind().equals("log"))
                .toList();
        assertEquals(
                List.of("cache miss item=7", "exception java.io.IOException: no route", "error: gave up"),
                logs.stream().map(line -> line.message().substring(50)).toList());
        // The application dated them 30 s and 10 s before the span's end.
        assertEquals(
                List.of(30L, 10L, 0L),
                logs.stream().map(line -> line.nanos() / 1_000_000_000).toList());
    }

    private static void assertUnharmedAndToldOnce(Running app, String text) throws Exception {
        assertEquals(0, app.status(), app.err());
        assertEquals(1, app.err().lines().count(), app.err());
        assertTrue(app.err().contains(text), app.err());
    }

    @Test
    void withNoLttng() throws Exception {
        assertUnharmedAndToldOnce(
                run(java(AGENT, "-Dspanwake.lttng.path=" + folder, "-cp", classPath(), "sample.JaegerApp", "plain")),
                "apt install liblttng-ust-agent-java liblttng-ust-agent-java-jni");
    }

    @Test
    void withNoSession() throws Exception {
        DAEMON.assumeOwn();
        assertUnharmedAndToldOnce(
                run(java(AGENT, "-cp", classPath(), "sample.OtelApp", "plain")), "no LTTng session records");
    }

    @Test
    void withADeadDaemon() throws Exception {
        DAEMON.kill();
        assertUnharmedAndToldOnce(
                run(java(AGENT, "-cp", classPath(), "sample.OtelApp", "plain")), "no LTTng session daemon");
    }

    @Test
    void aServiceOutlivesItsDaemonAndIsRecordedByTheNext() throws Exception {
        DAEMON.assumeOwn();
        Programs.lttng("create", "doomed", "--no-output");
        Programs.lttng("enable-event", "-j", "org.spanwake.*");
        Programs.lttng("start");
        try (Running server = Programs.start(java(AGENT, "-cp", classPath(), "sample.Server"))) {
            server.serve("before", 0, 10);
            assertEquals("", server.err());
            DAEMON.kill();
            server.serve("during", 0, 10);
            server.awaitNotice("no LTTng session daemon");
            DAEMON.start();
            Programs.await("both agents", () -> Stream.of("-j", "-u").allMatch(EmitterTest::listsTheService));
            try (Running recorder = Programs.start(record(folder))) {
                recorder.awaitNotice("recording to");
                server.serve("after", 0, 2);
                recorder.signal("INT");
                assertEquals(0, recorder.status());
            }
            assertEquals(List.of("after", "after"), SyncEvents.ended(folder));
            server.process().getOutputStream().close();
            assertUnharmedAndToldOnce(server, "no LTTng session daemon");
        }
    }

    private static boolean listsTheService(String domain) {
        try {
            return Programs.lttng("list", domain).out().matches("(?s).*(org.spanwake.sync.v1|lttng_jul:event).*");
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"agent", "jaeger", "otel"})
    void theJarsAreJava8AndHoldOnlyOurPackages(String name) throws Exception {
        try (JarFile jar = new JarFile(emitter(name).toFile())) {
            List<JarEntry> classes = jar.stream()
                    .filter(entry -> entry.getName().endsWith(".class"))
                    .toList();
            assertTrue(classes.size() > 10);
            for (JarEntry entry : classes) {
                String prefix = name.equals("agent") ? "org/spanwake/agent/" : "org/spanwake/emitter/";
                assertTrue(entry.getName().startsWith(prefix), entry.getName());
                try (InputStream in = jar.getInputStream(entry)) {
                    assertTrue(in.readNBytes(8)[7] <= 52, entry.getName());
                }
            }
        }
    }
}
