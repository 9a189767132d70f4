package org.spanwake.ui.views;

import java.util.List;
import org.eclipse.swt.custom.StyledText;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.spanwake.core.Requests;
import org.spanwake.core.providers.LinkedText;
import org.spanwake.core.providers.RequestDetails;

/**
 * The view that explains the selection in text: the request, the selected segment, the requests that it waited behind,
 * and the span's tags and logs.
 */
@SuppressWarnings("NullAway.Init") // createContent sets the controls
public final class DetailsView extends RequestsView {
    public static final String ID = "org.spanwake.ui.details";

    private TextPane pane;
    private final BackgroundValue<LinkedText> details = new BackgroundValue<>();

    public DetailsView() {
        super(ID);
    }

    @Override
    void createContent(Composite parent) {
        pane = new TextPane(this, parent);
    }

    public StyledText text() {
        return pane.text();
    }

    @Override
    void update(ITmfTrace trace, Requests requests) {
        RequestSelection selection = RequestSelection.of(requests);
        int span = selection.span();
        long time = selection.time();
        details.update(
                updater(), List.of(requests, span, time), () -> RequestDetails.of(requests, span, time), pane::show);
    }

    @Override
    void clear() {
        details.clear();
        pane.show(new LinkedText());
    }
}
