package org.spanwake.cli.workbench;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.io.FileUtils;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.output.OutputFile;

/**
 * Runs Trace Compass with the plugin. The plugin is listed in a configuration inside the workspace, so the installation
 * is only read.
 */
public record Launcher(TraceCompass installation, PluginJars jars, Path workspace) {

    /** Opens a recording, and waits until the user closes Trace Compass. Ending this process closes it too. */
    public void run(List<Path> recording, PrintWriter err) throws IOException, InterruptedException {
        Path log = workspace.resolve("console.log");
        Path configuration = workspace.resolve(".configuration");
        ProcessBuilder command = new ProcessBuilder(
                        installation.program().toString(),
                        "-configuration",
                        configuration.toString(),
                        "-data",
                        workspace.toString())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        Map<String, String> environment = command.environment();
        environment.put("SPANWAKE_OPEN", recording.stream().map(Path::toString).collect(Collectors.joining("\n")));
        if (!environment.getOrDefault("JAVA_HOME", "").isEmpty()) {
            String bin = environment.get("JAVA_HOME") + "/bin";
            environment.merge("PATH", bin, (path, first) -> first + File.pathSeparator + path);
        }
        Files.createDirectories(workspace.resolve(".metadata"));
        // Trace Compass takes its own lock only some seconds after its start.
        try (FileChannel held = lock(".spanwake-lock")) {
            lock(".metadata/.lock").close();
            configure(configuration);
            err.println("spanwake: starting " + installation.program() + " (its output goes to " + log + ")");
            int status = runToEnd(command);
            if (status != 0) {
                throw new IOException("Trace Compass ended with status " + status + ": see " + log);
            }
        }
    }

    private FileChannel lock(String name) throws IOException {
        FileChannel file =
                FileChannel.open(workspace.resolve(name), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (file.tryLock() == null) {
            file.close();
            throw new InputException("Trace Compass is already open on " + workspace
                    + ": use its File > Open Recording..., or name another workspace in SPANWAKE_WORKSPACE.");
        }
        return file;
    }

    /** Writes the configuration. One that is up to date is kept, because Eclipse starts faster from its caches. */
    private void configure(Path configuration) throws IOException {
        Path ours = configuration.resolve("ours");
        String bundles = jars.listedIn(
                Files.readString(installation.bundleList()),
                "file:" + ours.toUri().getRawPath().replaceFirst("/?$", "/"));
        String settings = Files.readString(installation.settings(), StandardCharsets.ISO_8859_1)
                + "\nosgi.configuration.cascaded=false\n";
        String sources = installation.home()
                + settings
                + bundles
                + jars.files().stream().map(jar -> jar.toFile().lastModified()).toList();
        Path stamp = configuration.resolve("sources");
        if (Files.exists(stamp) && Files.readString(stamp).equals(sources)) {
            return;
        }
        FileUtils.deleteDirectory(configuration.toFile());
        Path list = configuration.resolve(TraceCompass.BUNDLE_LIST);
        Files.createDirectories(requireNonNull(list.getParent()));
        jars.copyTo(Files.createDirectories(ours));
        Files.writeString(list, bundles);
        Files.writeString(configuration.resolve("config.ini"), settings, StandardCharsets.ISO_8859_1);
        OutputFile.write(stamp, out -> out.write(sources));
    }

    private static int runToEnd(ProcessBuilder command) throws IOException, InterruptedException {
        Process process = command.start();
        process.getOutputStream().close();
        // Eclipse's native launcher runs Java as its child.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (process.isAlive()) {
                process.descendants().forEach(ProcessHandle::destroy);
                process.destroy();
            }
        }));
        return process.waitFor();
    }
}
