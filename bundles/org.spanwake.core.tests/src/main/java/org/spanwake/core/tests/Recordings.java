package org.spanwake.core.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.eclipse.tracecompass.lttng2.kernel.core.trace.LttngKernelTrace;
import org.eclipse.tracecompass.lttng2.ust.core.trace.LttngUstEvent;
import org.eclipse.tracecompass.lttng2.ust.core.trace.LttngUstTrace;
import org.eclipse.tracecompass.tmf.core.event.ITmfEvent;
import org.eclipse.tracecompass.tmf.core.exceptions.TmfTraceException;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.eclipse.tracecompass.tmf.core.trace.experiment.TmfExperiment;
import org.eclipse.tracecompass.tmf.ctf.core.event.CtfTmfEvent;
import org.spanwake.engine.internal.source.folders.Folders;

/** Unpacks recordings for the tests that run inside Trace Compass. */
public final class Recordings {
    public static final Path ROOT = Path.of(System.getProperty("spanwake.root"));

    private Recordings() {}

    public static Path own(String name) throws IOException {
        return unpack(ROOT.resolve("test-traces/" + name + ".tar.xz"));
    }

    /** An archive from the folder beside the checkout. Where there is none, the test is skipped. */
    public static Path shared(String name) throws IOException {
        Path archive = ROOT.resolveSibling("shared/" + name + ".tar.xz");
        assumeTrue(Files.exists(archive), "no " + archive);
        return unpack(archive);
    }

    /** Copies a folder to a new place, where no workspace knows it and nothing lies beside it. */
    public static Path copy(Path folder) throws IOException {
        Path copy = Files.createTempDirectory(Path.of("target").toRealPath(), "copy")
                .resolve(folder.getFileName());
        for (Path file : Folders.allFiles(folder)) {
            Path target = copy.resolve(folder.relativize(file));
            Files.createDirectories(target.getParent());
            Files.copy(file, target);
        }
        return copy;
    }

    private static Path unpack(Path archive) throws IOException {
        Path folder = Files.createDirectories(ROOT.resolve("bundles/org.spanwake.core.tests/target/recordings"));
        Path unpacked = folder.resolve(archive.getFileName().toString().replace(".tar.xz", ""));
        if (!Files.exists(unpacked)) {
            assertEquals(
                    0,
                    new ProcessBuilder("tar", "-xf", archive.toString(), "-C", folder.toString())
                            .start()
                            .onExit()
                            .join()
                            .exitValue());
        }
        return unpacked;
    }

    /** Opens trace folders as a user would who made an experiment of them. */
    public static TmfExperiment experiment(List<Path> folders) throws TmfTraceException {
        List<ITmfTrace> traces = new ArrayList<>();
        for (Path folder : folders) {
            boolean kernel = folder.endsWith("kernel");
            ITmfTrace trace = kernel ? new LttngKernelTrace() : new LttngUstTrace();
            trace.initTrace(null, folder.toString(), kernel ? CtfTmfEvent.class : LttngUstEvent.class);
            traces.add(trace);
        }
        return new TmfExperiment(
                ITmfEvent.class,
                "test-" + System.nanoTime(),
                traces.toArray(ITmfTrace[]::new),
                TmfExperiment.DEFAULT_INDEX_PAGE_SIZE,
                null);
    }
}
