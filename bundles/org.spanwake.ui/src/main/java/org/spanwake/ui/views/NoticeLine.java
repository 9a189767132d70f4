package org.spanwake.ui.views;

import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.layout.FillLayout;
import org.eclipse.swt.layout.GridData;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Label;

/**
 * A line above a view's content that says why it is empty, or what limits it. It takes no room while it has no text.
 */
final class NoticeLine {
    private final Label label;
    private final Composite content;

    NoticeLine(Composite parent) {
        Composite frame = new Composite(parent, SWT.NONE);
        GridLayoutFactory.fillDefaults().spacing(0, 0).applyTo(frame);
        label = new Label(frame, SWT.WRAP);
        GridDataFactory.fillDefaults()
                .grab(true, false)
                .hint(1, SWT.DEFAULT)
                .indent(6, 3)
                .exclude(true)
                .applyTo(label);
        content = new Composite(frame, SWT.NONE);
        content.setLayout(new FillLayout());
        GridDataFactory.fillDefaults().grab(true, true).applyTo(content);
    }

    Composite content() {
        return content;
    }

    void show(String text) {
        String shown = Widgets.forLabel(text);
        if (!label.isDisposed() && !label.getText().equals(shown)) {
            label.setText(shown);
            label.setVisible(!text.isEmpty());
            ((GridData) label.getLayoutData()).exclude = text.isEmpty();
            label.getParent().layout();
        }
    }
}
