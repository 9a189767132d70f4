package org.spanwake.emitter.tests;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A real session daemon for user space. Root's has one place on a machine, so where one is running already the tests
 * use it, and skip those that need a daemon of their own.
 */
final class Daemon implements BeforeEachCallback, AfterAllCallback {
    /** Short, since it holds sockets. */
    static final Path HOME = makeHome();

    private Programs.Running own;

    private static Path makeHome() {
        try {
            return Files.createTempDirectory("lttng");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static boolean answers() throws Exception {
        return Programs.lttng("list").status() == 0;
    }

    @Override
    public void beforeEach(ExtensionContext context) throws Exception {
        start();
    }

    void start() throws Exception {
        if (own == null && !answers()) {
            own = Programs.start("lttng-sessiond", "--no-kernel");
            Programs.await("lttng-sessiond", Daemon::answers);
        }
    }

    void assumeOwn() {
        assumeTrue(own != null, "another session daemon is running");
    }

    void signalConsumers(String signal) throws Exception {
        assumeOwn();
        for (ProcessHandle consumer : own.process().descendants().toList()) {
            Programs.run("sh", "-c", "kill -" + signal + " " + consumer.pid());
        }
    }

    /** As a crash does: its files stay behind. */
    void kill() {
        assumeOwn();
        own.close();
        own = null;
    }

    @Override
    public void afterAll(ExtensionContext context) throws Exception {
        if (own != null) {
            own.process().destroy();
            own.status();
            own = null;
        }
    }
}
