package org.spanwake.core.providers;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.tracecompass.tmf.core.dataprovider.IDataProviderDescriptor;
import org.eclipse.tracecompass.tmf.core.model.tree.ITmfTreeDataProvider;
import org.eclipse.tracecompass.tmf.core.model.tree.TmfTreeDataModel;
import org.eclipse.tracecompass.tmf.core.model.tree.TmfTreeModel;
import org.eclipse.tracecompass.tmf.core.response.TmfModelResponse;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.Requests;
import org.spanwake.engine.internal.analysis.findings.Finding;
import org.spanwake.engine.internal.text.Words;

/** Provides the path summary or the findings as a tree of text, for front ends other than Spanwake's views. */
public final class TreeDataProvider implements ITmfTreeDataProvider<TmfTreeDataModel> {
    public static final String SUMMARY_ID = "org.spanwake.core.pathsummary";
    public static final String FINDINGS_ID = "org.spanwake.core.findings";

    /**
     * Creates the provider of the path summary: of the requests whose spans are the requested items, or else of those
     * in the requested time range. A span's id is that of its row in the Request Timeline.
     */
    public static final class SummaryFactory extends ProviderFactory {
        public SummaryFactory() {
            super(
                    new Descriptor(
                            SUMMARY_ID,
                            "Request Path Summary",
                            "Time by cause, span and blocking request",
                            IDataProviderDescriptor.ProviderType.DATA_TREE),
                    trace -> new TreeDataProvider(trace, SUMMARY_ID, TreeDataProvider::summary));
        }
    }

    /** Creates the provider of the findings, worst first. */
    public static final class FindingsFactory extends ProviderFactory {
        public FindingsFactory() {
            super(
                    new Descriptor(
                            FINDINGS_ID,
                            "Request Findings",
                            "What made requests slow, worst first",
                            IDataProviderDescriptor.ProviderType.DATA_TREE),
                    trace -> new TreeDataProvider(trace, FINDINGS_ID, (requests, query) -> findings(requests)));
        }
    }

    private final ITmfTrace trace;
    private final String id;
    private final BiFunction<Requests, Query, TmfTreeModel<TmfTreeDataModel>> content;

    private TreeDataProvider(
            ITmfTrace trace, String id, BiFunction<Requests, Query, TmfTreeModel<TmfTreeDataModel>> content) {
        this.trace = trace;
        this.id = id;
        this.content = content;
    }

    @Override
    public String getId() {
        return id;
    }

    @Override
    public TmfModelResponse<TmfTreeModel<TmfTreeDataModel>> fetchTree(
            Map<String, Object> parameters, @Nullable IProgressMonitor monitor) {
        return Availability.of(trace)
                .answer(
                        requests -> content.apply(requests, Query.of(parameters)),
                        () -> new TmfTreeModel<>(List.of(), List.of()));
    }

    private static TmfTreeModel<TmfTreeDataModel> summary(Requests requests, Query query) {
        BitSet roots = new BitSet();
        IntStream.of(query.spans(requests)).map(requests.tree()::root).forEach(roots::set);
        PathSummary summary = roots.cardinality() == 1
                ? PathSummary.ofRequest(requests, roots.nextSetBit(0))
                : PathSummary.of(
                        requests,
                        "Requests",
                        query.items().isEmpty() ? r -> r.overlaps(query.from(), query.to()) : r -> roots.get(r.root()));
        List<TmfTreeDataModel> entries = new ArrayList<>();
        for (PathSummary.Group group : summary.groups()) {
            int parent = entries.size();
            entries.add(new TmfTreeDataModel(parent, -1, group.name()));
            group.rows().forEach(row -> entries.add(new TmfTreeDataModel(entries.size(), parent, summary.cells(row))));
        }
        return new TmfTreeModel<>(summary.headers(), entries);
    }

    private static TmfTreeModel<TmfTreeDataModel> findings(Requests requests) {
        List<TmfTreeDataModel> entries = new ArrayList<>();
        for (Finding finding : requests.findings()) {
            String examples =
                    finding.examples().stream().map(requests.spans()::traceId).collect(Collectors.joining(" "));
            entries.add(new TmfTreeDataModel(
                    entries.size(),
                    -1,
                    List.of(
                            finding.summary(),
                            Words.id(finding.severity()),
                            finding.explanation(),
                            finding.advice(),
                            examples)));
        }
        return new TmfTreeModel<>(List.of("Finding", "Severity", "Explanation", "Advice", "Examples"), entries);
    }
}
