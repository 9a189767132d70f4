package org.spanwake.compatibility;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the compiled classes of every bundle to docs/architecture.md. */
class ArchitectureTest {
    private static final Path ROOT = Path.of(System.getProperty("spanwake.root"));
    private static final String ENGINE = "org.spanwake.engine.internal.";
    private static final String[] FRONT_ENDS = {
        "org.spanwake.engine", "org.spanwake.cli..", "org.spanwake.core..", "org.spanwake.ui.."
    };

    private static final JavaClasses CLASSES = new ClassFileImporter()
            .importPaths(Stream.of(ROOT.resolve("bundles").toFile().listFiles())
                    .filter(bundle -> !bundle.getName().endsWith(".tests"))
                    .map(bundle -> bundle.toPath().resolve("target/classes"))
                    .toList());

    /**
     * The engine's packages, in the order of the page's picture. A line has a folder, and then its subfolders in
     * brackets.
     */
    private static List<String> pictured() throws IOException {
        String picture = Files.readString(ROOT.resolve("docs/architecture.md")).split("```")[1];
        List<String> packages = new ArrayList<>();
        for (Matcher line = Pattern.compile("(?m)^[ |v]*([a-z]+)/ +(?:\\[([a-z ]+)])?")
                        .matcher(picture);
                line.find(); ) {
            String folder = ENGINE + line.group(1);
            packages.add(folder);
            Stream.ofNullable(line.group(2))
                    .flatMap(names -> Stream.of(names.split(" ")))
                    .forEach(name -> packages.add(folder + "." + name));
        }
        return packages;
    }

    private static Set<String> packages() {
        return CLASSES.stream().map(JavaClass::getPackageName).collect(Collectors.toSet());
    }

    @Test
    void theFoldersAreThoseOfThePicture() throws IOException {
        // A folder that holds only subfolders is no package.
        Set<String> pictured = new TreeSet<>(pictured());
        pictured.remove(ENGINE + "track");
        assertEquals(
                pictured,
                new TreeSet<>(packages().stream()
                        .filter(name -> name.startsWith(ENGINE))
                        .toList()));
    }

    @Test
    void eachPackageUsesOnlyThoseBeforeIt() throws IOException {
        List<String> order = Stream.of(
                        Stream.of("ctf.model", "ctf.metadata", "ctf.decode", "ctf")
                                .map(name -> "org.spanwake." + name),
                        pictured().stream(),
                        Stream.of("engine", "cli.procfs", "cli.rings", "cli.record", "cli.workbench", "cli")
                                .map(name -> "org.spanwake." + name))
                .flatMap(names -> names)
                .filter(packages()::contains)
                .toList();
        for (int i = 0; i + 1 < order.size(); i++) {
            forbid(
                    new String[] {order.get(i)},
                    order.subList(i + 1, order.size()).toArray(String[]::new));
        }
    }

    @Test
    void onlyTheLttngSourceAndThoseThatWriteTracesKnowCtf() {
        noClasses()
                .that()
                .resideOutsideOfPackages(
                        "org.spanwake.ctf..",
                        ENGINE + "source.lttng",
                        ENGINE + "ftrace",
                        "org.spanwake.cli.rings",
                        "org.spanwake.cli.record")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.spanwake.ctf..")
                .check(CLASSES);
    }

    @Test
    void onlyTheListOfFormatsAndThePipelineNameASource() {
        noClasses()
                .that()
                .resideOutsideOfPackages(ENGINE + "source..", ENGINE + "pipeline")
                .should()
                .dependOnClassesThat()
                .resideInAPackage(ENGINE + "source.lttng")
                .check(CLASSES);
    }

    @Test
    void noFrontEndUsesTheSourcesTheTrackersOrTheInference() {
        forbid(FRONT_ENDS, ENGINE + "source..", ENGINE + "track..", ENGINE + "infer..");
    }

    @Test
    void theBundlesUseEachOtherOneWay() {
        String[] plain = {"org.spanwake.ctf..", "org.spanwake.engine..", "org.spanwake.cli.."};
        forbid(plain, "org.eclipse..", "org.spanwake.core..", "org.spanwake.ui..", "org.spanwake.emitter..");
        forbid(
                new String[] {"org.spanwake.core.."},
                "org.eclipse.swt..",
                "org.eclipse.ui..",
                "org.spanwake.ui..",
                "org.spanwake.cli..");
        forbid(new String[] {"org.spanwake.ui.."}, "org.spanwake.cli..");
        forbid(new String[] {"org.spanwake.emitter.."}, plain);
    }

    @Test
    void nothingUsesJavaSerialization() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(ObjectInputStream.class, ObjectOutputStream.class)
                .check(CLASSES);
    }

    private static void forbid(String[] users, String... used) {
        noClasses()
                .that()
                .resideInAnyPackage(users)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(used)
                .check(CLASSES);
    }
}
