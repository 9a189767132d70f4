package org.spanwake.ui;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.util.concurrent.CancellationException;
import org.eclipse.jface.wizard.WizardPage;
import org.spanwake.core.ProgressBar;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.text.Words;

/** Runs a wizard's work off the UI thread, with a progress bar and a button that stops it. */
final class Background {

    /** Work whose failure has a message for the user. */
    interface Work {
        void run(Progress progress) throws IOException;
    }

    private Background() {}

    /** Runs the work, and returns whether it finished. If not, the page shows why. */
    static boolean run(WizardPage page, Work work) {
        try {
            page.setErrorMessage(null);
            page.getWizard().getContainer().run(true, true, monitor -> {
                try {
                    work.run(new ProgressBar(monitor, () -> false));
                } catch (IOException e) {
                    throw new InvocationTargetException(e);
                } catch (CancellationException e) {
                    throw new InterruptedException();
                }
            });
            return true;
        } catch (InvocationTargetException e) {
            page.setErrorMessage(Words.printable(
                    e.getCause() instanceof IOException io
                            ? InputException.describe(io)
                            : "Internal error: " + e.getCause() + ". Please report it."));
        } catch (InterruptedException e) {
            page.setErrorMessage("It was stopped, and nothing was written.");
        }
        return false;
    }
}
