package org.spanwake.ui.views;

import java.util.BitSet;
import java.util.stream.IntStream;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.layout.GridData;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Label;
import org.eclipse.swt.widgets.Text;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.eclipse.ui.actions.ActionFactory;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.RequestSegment;
import org.spanwake.core.Requests;
import org.spanwake.engine.internal.analysis.search.RequestSearch;
import org.spanwake.engine.internal.text.Words;

/**
 * The field of the search that narrows every view, with a count of the shown requests. Several views have one, and all
 * hold the query of the shared selection. Searching runs in the background once the user pauses.
 */
public final class SearchBox {
    private static final long PAUSE_MILLIS = 250;
    private static final String HELP = """
            Every term must match. Enter goes to the slowest match.
            GET /buy: words of any span's name, tags or logs, or a trace id
            duration > 60ms, blocked > 0, throttled >= 1s
            cause=lock, service=shop, http.status_code >= 500""";

    private final RequestsView view;
    private final Text text;
    private final Label count;
    private final Button showAll;
    private final Label problem;
    /** The query that this box last gave to the selection or took from it. Any other comes from elsewhere. */
    private String shared = "";

    private volatile @Nullable Job pending;

    SearchBox(RequestsView view, Composite parent) {
        this.view = view;
        Composite bar = Widgets.stretched(new Composite(parent, SWT.NONE), false);
        GridLayoutFactory.fillDefaults()
                .numColumns(3)
                .margins(2, 0)
                .spacing(6, 0)
                .applyTo(bar);
        text = Widgets.stretched(new Text(bar, SWT.SEARCH | SWT.ICON_SEARCH | SWT.ICON_CANCEL), false);
        text.setMessage("Search: words, tag=value, duration > 60ms");
        text.setToolTipText(HELP);
        text.addListener(SWT.Modify, event -> search(false));
        text.addListener(SWT.DefaultSelection, event -> search(true));
        text.addListener(SWT.KeyDown, event -> {
            if (event.character == SWT.ESC) {
                text.setText("");
            }
        });
        count = new Label(bar, SWT.NONE);
        showAll = new Button(bar, SWT.PUSH);
        showAll.setText("Show All");
        showAll.setLayoutData(new GridData());
        showAll.addListener(
                SWT.Selection, event -> view.updater().with((trace, requests) -> RequestSelection.unpick(requests)));
        problem = new Label(bar, SWT.WRAP);
        GridDataFactory.fillDefaults()
                .span(3, 1)
                .hint(1, SWT.DEFAULT)
                .exclude(true)
                .applyTo(problem);
        view.handle(ActionFactory.FIND, text::setFocus);
    }

    public Text text() {
        return text;
    }

    /** What is wrong with the query, or the empty string. */
    public String problem() {
        return problem.getText();
    }

    private void search(boolean goToMatch) {
        String query = text.getText().strip();
        pending = null;
        view.updater().with((trace, requests) -> {
            if (goToMatch || !query.equals(shared)) {
                pending = Job.createSystem("Searching the requests", monitor -> {
                    Job self = Job.getJobManager().currentJob();
                    find(self, trace, requests, query, goToMatch);
                });
                pending.schedule(goToMatch ? 0 : PAUSE_MILLIS);
            } else {
                showProblem("");
            }
        });
    }

    /** Runs in the background. A wrong query narrows nothing, so that no view shows the result of an earlier one. */
    private void find(Job job, ITmfTrace trace, Requests requests, String query, boolean goToMatch) {
        if (job != pending) {
            return;
        }
        try {
            int[] found = query.isEmpty() ? null : matches(requests, query);
            finish(job, requests, query, found, "");
            if (goToMatch && found != null) {
                view.updater()
                        .onUiThread(() -> IntStream.of(found)
                                .filter(RequestSelection.of(requests).narrowing()::shows)
                                .findFirst()
                                .ifPresent(root -> Navigation.reveal(trace, requests, root)));
            }
        } catch (IllegalArgumentException e) {
            finish(job, requests, "", null, String.valueOf(e.getMessage()));
        }
    }

    private static int[] matches(Requests requests, String query) {
        BitSet roots = new RequestSearch(requests.analysis(), requests.table()).find(query);
        return requests.slowestFirst().stream()
                .mapToInt(RequestSegment::root)
                .filter(roots::get)
                .toArray();
    }

    private void finish(Job job, Requests requests, String query, int @Nullable [] found, String message) {
        view.updater().onUiThread(() -> {
            if (job == pending) {
                pending = null;
                shared = query;
                showProblem(message);
                Navigation.search(requests, query, found);
            }
        });
    }

    private void showProblem(String message) {
        problem.setText(Widgets.forLabel(message));
        Widgets.include(problem, !message.isEmpty());
    }

    void update(Requests requests) {
        RequestSelection selection = RequestSelection.of(requests);
        if (!selection.query().equals(shared)) {
            shared = selection.query();
            text.setText(shared);
        }
        int[] shown = selection.shown();
        int all = requests.slowestFirst().size();
        String words =
                shown == null ? Words.count(all, "request") : Words.number(shown.length) + " of " + Words.number(all);
        if (!words.equals(count.getText())) {
            count.setText(words);
            count.requestLayout();
        }
        Widgets.include(showAll, shown != null);
    }

    void clear() {
        shared = "";
        text.setText("");
        showProblem("");
    }
}
