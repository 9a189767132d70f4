package org.spanwake.spark;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.ShutdownHookManager;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.VoidFunction;
import org.apache.spark.util.SerializableConfiguration;
import org.spanwake.engine.internal.analysis.summary.Summarizer;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.pipeline.Pipeline;

/**
 * Analyses one recording on an executor, and writes its rows. A fault of the recording becomes a row of errors. A
 * failure to write is thrown, so that Spark tries again.
 *
 * @param attempts how often Spark runs a task before it gives the job up
 */
record RecordingTask(String output, SerializableConfiguration hadoop, int attempts)
        implements VoidFunction<RecordingPath> {
    @Override
    public void call(RecordingPath recording) throws IOException {
        TableFolder folder = new TableFolder(new Path(output), hadoop.value());
        folder.delete(recording.id());
        int failed = TaskContext.get().attemptNumber();
        if (failed > 1 && failed >= attempts - 1) {
            // One more crash of an executor would end the whole job.
            addError(
                    folder,
                    recording,
                    "its task failed " + failed + " times. See the executors' logs, and give them more memory.");
            return;
        }
        Summary summary;
        try {
            summary = analyze(new Path(recording.path()));
        } catch (IOException | RuntimeException | VirtualMachineError failure) {
            addError(folder, recording, describe(failure));
            return;
        }
        new FleetTables(new FleetTables.Done(recording, summary), folder).write();
    }

    private static void addError(TableFolder folder, RecordingPath recording, String message) throws IOException {
        // An executor that is being stopped interrupts its tasks, which is no fault of their recordings.
        if (TaskContext.get().isInterrupted() || ShutdownHookManager.get().isShutdownInProgress()) {
            throw new IOException(message);
        }
        folder.write(
                TableFolder.ERRORS,
                recording.id(),
                FleetTables.ERRORS,
                Stream.of(new FleetTables.Failure(recording, message)));
    }

    /** The engine maps files into memory, so a recording on another file system is copied first. */
    private Summary analyze(Path recording) throws IOException {
        FileSystem files = recording.getFileSystem(hadoop.value());
        if (files instanceof LocalFileSystem local) {
            return summarize(local.pathToFile(recording).toPath());
        }
        java.nio.file.Path scratch = Files.createTempDirectory("spanwake-");
        java.nio.file.Path copy = scratch.resolve(recording.getName());
        try {
            files.copyToLocalFile(false, recording, new Path(copy.toUri()), true);
            return summarize(copy);
        } catch (IOException e) {
            throw new InputException(InputException.describe(e).replace(copy.toString(), recording.toString()));
        } finally {
            FileUtils.deleteDirectory(scratch.toFile());
        }
    }

    private static Summary summarize(java.nio.file.Path recording) throws IOException {
        return Summarizer.summarize(Pipeline.analyze(List.of(recording), Progress.NONE), Progress.NONE);
    }

    private static String describe(Throwable failure) {
        Throwable cause = failure instanceof UncheckedIOException ? failure.getCause() : failure;
        if (cause instanceof IOException io) {
            return InputException.describe(io);
        }
        return cause instanceof OutOfMemoryError
                ? "it does not fit in an executor's memory. Raise --executor-memory, and add --retry-errors."
                : "internal error: " + cause + ". Please report it.";
    }
}
