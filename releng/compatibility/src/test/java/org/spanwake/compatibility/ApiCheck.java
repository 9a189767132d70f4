package org.spanwake.compatibility;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Finds uses of API that Trace Compass 6.2 has and 11.3 does not. The lists in {@code api/} are in the JVM's notation:
 * a gone class is one line, and a gone member is listed under every class through which it resolved.
 */
final class ApiCheck {
    private final Set<String> gone;
    private final List<String> newlyAbstract;
    private final List<String[]> otherBreaks;
    private final Map<String, byte[]> host = new HashMap<>();
    private final Map<String, ClassNode> ours = new TreeMap<>();

    ApiCheck(Path lists, List<Path> hostJars) throws IOException {
        gone = Set.copyOf(Files.readAllLines(lists.resolve("api-gone.txt")));
        newlyAbstract = Files.readAllLines(lists.resolve("api-newly-abstract.txt"));
        otherBreaks = Files.readAllLines(lists.resolve("api-other-breaks.txt")).stream()
                .map(line -> line.split(" "))
                .toList();
        for (Path jar : hostJars) {
            try (ZipFile zip = new ZipFile(jar.toFile())) {
                for (ZipEntry entry : zip.stream()
                        .filter(e -> e.getName().matches("org/eclipse/tracecompass/.*\\.class"))
                        .toList()) {
                    host.put(
                            entry.getName().replace(".class", ""),
                            zip.getInputStream(entry).readAllBytes());
                }
            }
        }
    }

    /** A line for each fault in the class files below some folders. */
    Set<String> faults(Path... folders) throws IOException {
        ours.clear();
        for (Path folder : folders) {
            try (Stream<Path> files = Files.walk(folder)) {
                for (Path file :
                        files.filter(f -> f.toString().endsWith(".class")).toList()) {
                    ClassNode type = new ClassNode();
                    new ClassReader(Files.readAllBytes(file)).accept(type, 0);
                    ours.put(type.name, type);
                }
            }
        }
        Set<String> faults = new TreeSet<>();
        for (ClassNode type : ours.values()) {
            Consumer<String> report = fault -> faults.add(type.name + " " + fault);
            checkReferences(type, report);
            checkInheritance(type, report);
        }
        return faults;
    }

    int classCount() {
        return ours.size();
    }

    private void checkReferences(ClassNode type, Consumer<String> report) {
        Set<String> classes = new HashSet<>();
        type.accept(new ClassRemapper(new ClassNode(), new Remapper() {
            @Override
            public String map(String name) {
                classes.add(name);
                return name;
            }

            @Override
            public String mapMethodName(String owner, String name, String descriptor) {
                checkMember(owner, name + descriptor, report);
                return name;
            }

            @Override
            public String mapFieldName(String owner, String name, String descriptor) {
                checkMember(owner, name + ":" + descriptor, report);
                return name;
            }
        }));
        classes.stream().filter(gone::contains).forEach(name -> report.accept("uses " + name));
        for (String[] line : otherBreaks) {
            if (line[0].equals("lost-supertype") && classes.contains(line[1]) && classes.contains(line[2])) {
                report.accept("may take " + line[1] + " for a " + line[2]);
            } else if (line[0].equals("now-final") && line[1].equals(type.superName)) {
                report.accept("extends the final " + line[1]);
            }
        }
    }

    /** A member of one of our classes is also tried on its supertypes, which finds inherited calls and overrides. */
    private void checkMember(String owner, String member, Consumer<String> report) {
        if (gone.contains(owner + "." + member)) {
            report.accept("uses or overrides " + owner + "." + member);
        } else if (ours.containsKey(owner) && !member.startsWith("<")) {
            parents(owner).forEach(parent -> checkMember(parent, member, report));
        }
    }

    private void checkInheritance(ClassNode type, Consumer<String> report) {
        if ((type.access & Opcodes.ACC_ABSTRACT) != 0) {
            return;
        }
        Set<String> lineage = lineage(type.name).collect(Collectors.toSet());
        for (String method : newlyAbstract) {
            String[] ownerAndMember = method.split("\\.", 2);
            boolean implemented = lineage.stream()
                    .filter(ours::containsKey)
                    .flatMap(name -> ours.get(name).methods.stream())
                    .anyMatch((MethodNode m) -> ownerAndMember[1].equals(m.name + m.desc));
            if (lineage.contains(ownerAndMember[0]) && !implemented) {
                report.accept("lacks " + method);
            }
        }
    }

    private Stream<String> lineage(String name) {
        return Stream.concat(Stream.of(name), parents(name).flatMap(this::lineage));
    }

    private Stream<String> parents(String name) {
        if (ours.containsKey(name)) {
            return Stream.concat(Stream.of(ours.get(name).superName), ours.get(name).interfaces.stream());
        } else if (!host.containsKey(name)) {
            return Stream.empty();
        }
        ClassReader type = new ClassReader(host.get(name));
        return Stream.concat(Stream.of(type.getSuperName()), Stream.of(type.getInterfaces()));
    }
}
