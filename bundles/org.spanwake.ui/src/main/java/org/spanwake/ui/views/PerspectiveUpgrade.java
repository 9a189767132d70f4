package org.spanwake.ui.views;

import java.util.List;
import org.eclipse.e4.ui.model.application.ui.MElementContainer;
import org.eclipse.e4.ui.model.application.ui.MUIElement;
import org.eclipse.e4.ui.model.application.ui.advanced.MPerspective;
import org.eclipse.e4.ui.model.application.ui.advanced.MPlaceholder;
import org.eclipse.e4.ui.model.application.ui.basic.MWindow;
import org.eclipse.e4.ui.workbench.modeling.EModelService;
import org.eclipse.e4.ui.workbench.modeling.EPartService;
import org.eclipse.ui.IWorkbenchWindow;
import org.spanwake.ui.RequestsPerspective;

/**
 * Adds the Details view to a Requests perspective that was saved before that view existed. Eclipse restores a saved
 * layout as it was, and resetting it would lose the user's arrangement.
 */
public final class PerspectiveUpgrade {
    private PerspectiveUpgrade() {}

    /**
     * Puts Details in front of Path Summary. A view that the user closed keeps its placeholder, and so stays closed.
     */
    public static void apply(IWorkbenchWindow window) {
        EModelService model = window.getService(EModelService.class);
        for (MPerspective perspective :
                model.findElements(window.getService(MWindow.class), RequestsPerspective.ID, MPerspective.class)) {
            List<MPlaceholder> neighbours = model.findElements(perspective, PathSummaryView.ID, MPlaceholder.class);
            if (!neighbours.isEmpty()
                    && model.findElements(perspective, DetailsView.ID, MPlaceholder.class)
                            .isEmpty()) {
                MPlaceholder details = window.getService(EPartService.class).createSharedPart(DetailsView.ID);
                details.setCloseable(true);
                MElementContainer<MUIElement> stack = neighbours.get(0).getParent();
                stack.getChildren().add(0, details);
                stack.setToBeRendered(true);
                stack.setSelectedElement(details);
            }
        }
    }
}
