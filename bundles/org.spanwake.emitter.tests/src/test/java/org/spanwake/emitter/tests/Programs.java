package org.spanwake.emitter.tests;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs the packaged command line, {@code lttng} and the sample applications as processes. */
final class Programs {
    static final Path HOME =
            Path.of(System.getProperty("spanwake.root"), "bundles/org.spanwake.cli/target/spanwake/spanwake");
    static final Path SPANWAKE = HOME.resolve("bin/spanwake");
    static final Path TARGET = Path.of("target").toAbsolutePath();
    static final Path CLASSES = TARGET.resolve("test-classes");
    static final Path OTEL_AGENT = TARGET.resolve("dependency/opentelemetry-javaagent.jar");
    static final Path JAVA = Path.of(System.getProperty("java.home"), "bin/java");
    static final String AGENT = "-javaagent:" + emitter("agent");

    private Programs() {}

    /** A process that has been started, with its output in files. */
    record Running(Process process, Path outFile, Path errFile) implements AutoCloseable {
        String out() throws IOException {
            return Files.readString(outFile);
        }

        String err() throws IOException {
            return Files.readString(errFile);
        }

        /** What the emitters or the recorder said. */
        List<String> notices() throws IOException {
            return err().lines().filter(line -> line.startsWith("spanwake: ")).toList();
        }

        int status() throws Exception {
            assertTrue(process.waitFor(60, TimeUnit.SECONDS), err());
            return process.exitValue();
        }

        /** Has a {@code sample.Server} serve requests, and waits until it has. */
        void serve(String name, int millis, int count) throws Exception {
            process.outputWriter().write(name + " " + millis + " " + count + "\n");
            process.outputWriter().flush();
            await(name, () -> out().lines().anyMatch(name::equals));
        }

        void awaitNotice(String text) throws Exception {
            await(text, () -> err().contains(text));
        }

        void signal(String name) throws Exception {
            run("sh", "-c", "kill -" + name + " " + process.pid());
        }

        @Override
        public void close() {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly().onExit().join();
        }
    }

    static Path emitter(String name) {
        return HOME.resolve("emitters/spanwake-" + name + ".jar");
    }

    /** The tracing libraries, after some jars of the caller's choice. */
    static String classPath(Path... first) throws IOException {
        try (Stream<Path> jars = Files.list(TARGET.resolve("dependency"))) {
            return Stream.of(Stream.of(first), Stream.of(CLASSES), jars.filter(jar -> !jar.equals(OTEL_AGENT)))
                    .flatMap(paths -> paths)
                    .map(Path::toString)
                    .collect(Collectors.joining(":"));
        }
    }

    static List<String> words(Object... parts) {
        List<String> words = new ArrayList<>();
        for (Object part : parts) {
            words.addAll(part instanceof Collection<?> many ? words(many.toArray()) : List.of(part.toString()));
        }
        return words;
    }

    static List<String> java(Object... arguments) {
        return words(JAVA, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", List.of(arguments));
    }

    /** This JDK or one beside it, with virtual threads. The property {@code spanwake.java21} can name another. */
    static Path java21() throws IOException {
        Optional<Path> java =
                Optional.ofNullable(System.getProperty("spanwake.java21")).map(Path::of);
        if (java.isEmpty() && Runtime.version().feature() < 21) {
            try (Stream<Path> homes =
                    Files.list(Path.of(System.getProperty("java.home")).getParent())) {
                java = homes.filter(home -> home.getFileName().toString().matches(".*\\D(2[1-9]|3\\d)(\\D.*)?"))
                        .map(home -> home.resolve("bin/java"))
                        .filter(Files::isExecutable)
                        .findFirst();
            }
            assumeTrue(java.isPresent(), "no JDK 21 or later");
        }
        return java.orElse(JAVA);
    }

    static Running start(Object... command) throws IOException {
        Path logs = Files.createDirectories(TARGET.resolve("logs"));
        Path out = Files.createTempFile(logs, "", ".out");
        Path err = Path.of(out + ".err");
        // A shell's background job ignores SIGINT, and so would all that it starts.
        ProcessBuilder builder = new ProcessBuilder(words("/usr/bin/env", "--default-signal=INT", List.of(command)))
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().keySet().removeIf(name -> name.matches("JAVA_TOOL_OPTIONS|(OTEL|JAEGER|SPANWAKE)_.*"));
        builder.environment()
                .putAll(Map.of(
                        "LTTNG_HOME", Daemon.HOME.toString(),
                        "SPANWAKE_JAVA_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
                        "OTEL_SERVICE_NAME", "shop",
                        "OTEL_TRACES_EXPORTER", "none",
                        "OTEL_METRICS_EXPORTER", "none",
                        "OTEL_LOGS_EXPORTER", "none",
                        "JAEGER_SERVICE_NAME", "shop",
                        "JAEGER_SAMPLER_TYPE", "const",
                        "JAEGER_SAMPLER_PARAM", "1"));
        return new Running(builder.start(), out, err);
    }

    /** Runs a command to its end. */
    static Running run(Object... command) throws Exception {
        try (Running running = start(command)) {
            running.process().getOutputStream().close();
            running.status();
            return running;
        }
    }

    static Running lttng(Object... arguments) throws Exception {
        return run("lttng", "--no-sessiond", List.of(arguments));
    }

    /** User space only: the tests never trace the kernel of the machine that they run on. */
    static List<String> record(Path folder, Object... arguments) {
        return recordStacks(folder, "--no-stacks", List.of(arguments));
    }

    /** JFR takes a second to start, so only the tests that need it have it. */
    static List<String> recordStacks(Path folder, Object... arguments) {
        return words(SPANWAKE, "record", "--no-kernel", "-o", folder, List.of(arguments));
    }

    static void await(String what, Callable<Boolean> condition) throws Exception {
        for (long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(60); !condition.call(); Thread.sleep(25)) {
            assertTrue(System.nanoTime() < end, "still waiting for: " + what);
        }
    }
}
