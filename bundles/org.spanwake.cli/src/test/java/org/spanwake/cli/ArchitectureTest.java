package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.syntax.ArchRuleDefinition;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    /** In the order in which data flows. A package may use only those before it. */
    private static final List<String> ORDER = Stream.of(
                    Stream.of("ctf.model", "ctf.metadata", "ctf.decode", "ctf"),
                    Stream.of(
                                    "column",
                                    "text",
                                    "recording",
                                    "http",
                                    "kernel",
                                    "sync",
                                    "spanfile",
                                    "hosts",
                                    "network",
                                    "limit",
                                    "graph",
                                    "waits",
                                    "path",
                                    "analysis",
                                    "summary",
                                    "calls",
                                    "index",
                                    "findings",
                                    "compare",
                                    "export")
                            .map(name -> "engine.internal." + name),
                    Stream.of("engine", "cli.record", "cli"))
            .flatMap(names -> names.map(name -> "org.spanwake." + name))
            .toList();

    private final JavaClasses classes = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("org.spanwake");

    @Test
    void dependenciesPointOneWay() {
        assertEquals(
                Set.copyOf(ORDER),
                classes.stream().map(JavaClass::getPackageName).collect(Collectors.toSet()));
        for (int i = 0; i + 1 < ORDER.size(); i++) {
            ArchRuleDefinition.noClasses()
                    .that()
                    .resideInAPackage(ORDER.get(i))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(ORDER.subList(i + 1, ORDER.size()).toArray(String[]::new))
                    .check(classes);
        }
    }
}
