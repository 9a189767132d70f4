package org.spanwake.ui;

import org.eclipse.ui.IFolderLayout;
import org.eclipse.ui.IPageLayout;
import org.eclipse.ui.IPerspectiveFactory;
import org.spanwake.ui.views.RequestTimelineView;

/** Our views above Trace Compass's own, on one time axis. */
public final class RequestsPerspective implements IPerspectiveFactory {
    public static final String ID = "org.spanwake.ui.requests";
    public static final String RESOURCES_VIEW = "org.eclipse.tracecompass.analysis.os.linux.views.resources";
    public static final String CONTROL_FLOW_VIEW = "org.eclipse.tracecompass.analysis.os.linux.views.controlflow";

    @Override
    public void createInitialLayout(IPageLayout layout) {
        String editors = layout.getEditorArea();
        layout.createFolder("left", IPageLayout.LEFT, 0.15f, editors).addView(IPageLayout.ID_PROJECT_EXPLORER);
        layout.createFolder("top", IPageLayout.TOP, 0.55f, editors).addView(RequestTimelineView.ID);
        IFolderLayout stock = layout.createFolder("stock", IPageLayout.TOP, 0.65f, editors);
        stock.addView(RESOURCES_VIEW);
        stock.addView(CONTROL_FLOW_VIEW);
        layout.addShowViewShortcut(RequestTimelineView.ID);
    }
}
