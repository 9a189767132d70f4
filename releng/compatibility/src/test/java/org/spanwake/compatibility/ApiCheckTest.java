package org.spanwake.compatibility;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ApiCheckTest {
    private static final Path ROOT = Path.of(System.getProperty("spanwake.root"));
    private static final Path PLUGINS = Path.of(System.getenv("TRACECOMPASS_HOME"), "plugins");

    private static List<Path> hostJars() throws IOException {
        try (Stream<Path> files = Files.list(PLUGINS)) {
            return files.filter(file -> file.toString().endsWith(".jar")).toList();
        }
    }

    @Test
    void ourBundlesUseNothingThatLaterVersionsLack() throws IOException {
        ApiCheck check = new ApiCheck(Path.of("api"), hostJars());
        assertEquals(
                Set.of(),
                check.faults(
                        ROOT.resolve("bundles/org.spanwake.core/target/classes"),
                        ROOT.resolve("bundles/org.spanwake.ui/target/classes")));
        assertTrue(check.classCount() > 20);
    }

    @Test
    void theCoreBundleIsFreeOfTheUserInterface() throws IOException {
        String manifest = Files.readString(ROOT.resolve("bundles/org.spanwake.core/META-INF/MANIFEST.MF"));
        assertFalse(Pattern.compile("swt|jface|\\.ui\\b").matcher(manifest).find(), manifest);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "class A { org.eclipse.tracecompass.analysis.graph.core.base.TmfGraph field; }| uses | base/TmfGraph",
                "class A { Object f(DataProviderManager m) { return"
                        + " m.getDataProvider(null, null, null); } }| uses | getDataProvider",
                "abstract class A extends View { Object f() { return"
                        + " getTimeEventFilterAction(); } }| uses | getTimeEventFilterAction",
                "abstract class A extends View { java.util.function.Supplier<?> f ="
                        + " this::getTimeEventFilterAction; }| uses | getTimeEventFilterAction",
                "abstract class A extends View { public org.eclipse.jface.action.Action"
                        + " getTimeEventFilterAction() { return null; } }| overrides | getTimeEventFilterAction",
                "class A extends org.eclipse.tracecompass.tmf.core.model.TmfXyModel"
                        + " { A() { super(null, java.util.Map.of()); } }| lacks | getSeriesData"
            })
    void theCheckFails(String source, String verb, String api, @TempDir Path folder) throws IOException {
        assumeTrue(
                hostJars().stream().anyMatch(jar -> jar.toString().contains("tmf.core_6.2")),
                "the faults compile only against 6.2");
        Path file = Files.writeString(folder.resolve("A.java"), """
                import org.eclipse.tracecompass.tmf.core.dataprovider.DataProviderManager;
                abstract class View extends org.eclipse.tracecompass.tmf.ui.views.timegraph.AbstractTimeGraphView {
                    View() { super(null, null); }
                }
                """ + source);
        String classPath = hostJars().stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator));
        ByteArrayOutputStream messages = new ByteArrayOutputStream();
        assertEquals(
                0,
                ToolProvider.getSystemJavaCompiler()
                        .run(null, messages, messages, "-proc:none", "-cp", classPath, file.toString()),
                messages::toString);
        Set<String> faults = new ApiCheck(Path.of("api"), hostJars()).faults(folder);
        assertTrue(
                faults.stream()
                        .anyMatch(fault -> fault.startsWith("A ") && fault.contains(verb) && fault.contains(api)),
                faults.toString());
    }
}
