package org.spanwake.ui;

import org.eclipse.ui.IFolderLayout;
import org.eclipse.ui.IPageLayout;
import org.eclipse.ui.IPerspectiveFactory;
import org.spanwake.ui.views.CriticalPathView;
import org.spanwake.ui.views.DetailsView;
import org.spanwake.ui.views.FindingsView;
import org.spanwake.ui.views.IoView;
import org.spanwake.ui.views.LatencyView;
import org.spanwake.ui.views.PathSummaryView;
import org.spanwake.ui.views.RequestTimelineView;
import org.spanwake.ui.views.RequestsTableView;
import org.spanwake.ui.views.SpanMenu;

/**
 * Lays out the Requests perspective. The views that share a time axis, Spanwake's and Trace Compass's, are on the left,
 * and the summaries are on the right.
 */
public final class RequestsPerspective implements IPerspectiveFactory {
    public static final String ID = "org.spanwake.ui.requests";

    @Override
    public void createInitialLayout(IPageLayout layout) {
        String editors = layout.getEditorArea();
        folder(layout, "timeline", IPageLayout.LEFT, 0.62f, editors, RequestTimelineView.ID);
        folder(
                layout,
                "threads",
                IPageLayout.BOTTOM,
                0.54f,
                "timeline",
                CriticalPathView.ID,
                SpanMenu.RESOURCES_VIEW,
                SpanMenu.CONTROL_FLOW_VIEW,
                IoView.ID);
        folder(
                layout,
                "overview",
                IPageLayout.TOP,
                0.48f,
                editors,
                FindingsView.ID,
                RequestsTableView.ID,
                LatencyView.ID);
        folder(
                layout,
                "summary",
                IPageLayout.TOP,
                0.84f,
                editors,
                DetailsView.ID,
                PathSummaryView.ID,
                IPageLayout.ID_PROJECT_EXPLORER);
    }

    private static void folder(IPageLayout layout, String id, int side, float ratio, String beside, String... views) {
        IFolderLayout folder = layout.createFolder(id, side, ratio, beside);
        for (String view : views) {
            folder.addView(view);
            layout.addShowViewShortcut(view);
        }
    }
}
