package org.spanwake.engine.internal.pipeline;

import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.model.Capability;
import org.spanwake.engine.internal.model.CgroupLog;
import org.spanwake.engine.internal.model.ClockCorrection;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.ThrottleLog;
import org.spanwake.engine.internal.model.Tracer;
import org.spanwake.engine.internal.model.kernel.BlockRequests;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.KernelProcess;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.spans.Ownership;
import org.spanwake.engine.internal.model.spans.SpanJoin;
import org.spanwake.engine.internal.model.spans.SpanTree;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.stacks.Stacks;
import org.spanwake.engine.internal.store.IntervalSet;
import org.spanwake.engine.internal.store.Row;
import org.spanwake.engine.internal.store.Timeline;

/** Saves an analysis as named columns, and loads it again. */
final class AnalysisColumns {
    private AnalysisColumns() {}

    static void save(Analysis analysis, Row row) {
        row.putRows("host", analysis.graph().hosts(), AnalysisColumns::saveHost).put("queued", analysis.queued());
        row.putRows("clock", analysis.clocks(), AnalysisColumns::saveClock);
        analysis.spans().save(row.nested("span"));
        analysis.tree().save(row.nested("tree"));
        analysis.graph().save(row.nested("graph"));
        analysis.counters().save(row.nested("counter"));
        analysis.stacks().save(row.nested("stacks"));
        analysis.join().save(row.nested("join"));
    }

    /** The function rewrites each text that may name a file. */
    static Analysis load(Row row, UnaryOperator<String> respell) {
        SpanJoin join = SpanJoin.load(row.nested("join"), respell);
        Counters counters = Counters.load(row.nested("counter"));
        counters.rewriteNotes(respell);
        MergedGraph graph = new MergedGraph(
                row.rows("host", AnalysisColumns::loadHost),
                new Spans(row.nested("span")),
                new SpanTree(row.nested("tree")),
                join,
                row.nested("graph"));
        List<ClockCorrection> clocks = row.rows("clock", AnalysisColumns::loadClock);
        return new Analysis(graph, row.longs("queued"), clocks, counters, join, Stacks.load(row.nested("stacks")));
    }

    private static void saveClock(ClockCorrection clock, Row row) {
        row.put("basis", clock.basis().name())
                .put("offset", clock.offset())
                .put("drift", Double.doubleToLongBits(clock.drift()))
                .put("origin", clock.origin())
                .put("uncertainty", clock.uncertainty())
                .put("pairs", clock.pairs());
    }

    private static ClockCorrection loadClock(Row row) {
        return new ClockCorrection(
                ClockCorrection.Basis.valueOf(row.text("basis")),
                row.number("offset"),
                Double.longBitsToDouble(row.number("drift")),
                row.number("origin"),
                row.number("uncertainty"),
                row.integer("pairs"));
    }

    private static void saveHost(Host host, Row row) {
        KernelHistory kernel = host.kernel();
        row.put("index", host.index())
                .put("name", host.name())
                .put("tracer", kernel.tracer().id)
                .put("start", kernel.start())
                .put("end", kernel.end())
                .put("state_dump", kernel.hasStateDump());
        row.putRows("capability", kernel.capabilities(), (capability, to) -> to.put("name", capability.name()));
        row.putRows("thread", kernel.threads(), (thread, to) -> saveThread(thread, host.owners(), to));
        row.putRows("cpu", kernel.cpus(), (occupants, to) -> to.put("occupants", occupants));
        row.putTexts("names", kernel.names());
        row.put("cgroups_recorded", host.cgroups().isRecorded());
        row.putRows("cgroup", host.cgroups().groups(), CgroupLog.Group::save);
        kernel.losses().save(row.nested("loss"));
        kernel.blockRequests().save(row.nested("block_request"));
    }

    private static Host loadHost(Row row) {
        Map<Integer, KernelProcess> processes = new HashMap<>();
        List<KernelThread> threads = row.rows("thread", from -> loadThread(from, processes));
        KernelHistory kernel = new KernelHistory(
                Tracer.withId(row.text("tracer")),
                Set.copyOf(row.rows("capability", from -> Capability.valueOf(from.text("name")))),
                threads,
                row.rows("cpu", from -> from.timeline("occupants")),
                row.texts("names"),
                row.flag("state_dump"),
                row.number("start"),
                row.number("end"),
                new IntervalSet(row.nested("loss")),
                new BlockRequests(row.nested("block_request")),
                new KernelHistory.Evidence());
        Ownership owners = new Ownership(row.rows("thread", from -> from.timeline("owners")));
        CgroupLog cgroups = new CgroupLog(
                row.flag("cgroups_recorded"), row.rows("cgroup", CgroupLog.Group::load), new ThrottleLog());
        return new Host(row.integer("index"), row.text("name"), kernel, owners, cgroups);
    }

    private static void saveThread(KernelThread thread, Ownership owners, Row row) {
        row.put("owners", owners.of(thread.index()));
        row.put("index", thread.index())
                .put("tid", thread.tid())
                .put("name", thread.name())
                .put("born", thread.born())
                .put("died", thread.died());
        row.put("runtime_id", thread.runtimeId()).put("first_carrier", thread.firstCarrier());
        row.put("process", thread.process().index())
                .put("pid", thread.process().pid())
                .put("has_leader", thread.isProcessNamed());
        row.put("leader", requireNonNullElse(thread.process().name(), ""))
                .put("states", thread.states())
                .put("calls", thread.calls());
        row.put("level", thread.namespace().level())
                .put("vtid", thread.namespace().vtid())
                .put("inode", thread.namespace().inode());
        row.putRows(
                "memory", Stream.ofNullable(thread.memoryStalls()).toList(), (stalls, to) -> to.put("stalls", stalls));
    }

    private static KernelThread loadThread(Row row, Map<Integer, KernelProcess> processes) {
        String leader = row.flag("has_leader") ? row.text("leader") : null;
        KernelProcess process = processes.computeIfAbsent(
                row.integer("process"), index -> new KernelProcess(index, row.integer("pid"), leader));
        KernelThread.Namespace namespace =
                new KernelThread.Namespace(row.integer("level"), row.integer("vtid"), row.number("inode"));
        List<Timeline> stalls = row.rows("memory", from -> from.timeline("stalls"));
        return new KernelThread(
                row.integer("index"),
                row.integer("tid"),
                row.text("name"),
                process,
                namespace,
                row.number("born"),
                row.number("died"),
                row.timeline("states"),
                row.timeline("calls"),
                stalls.isEmpty() ? null : stalls.get(0),
                row.number("runtime_id"),
                row.integer("first_carrier"));
    }
}
