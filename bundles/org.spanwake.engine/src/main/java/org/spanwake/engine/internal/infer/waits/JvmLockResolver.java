package org.spanwake.engine.internal.infer.waits;

import static java.util.Objects.requireNonNullElse;

import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.graph.Wait;

/** Resolves the waits for locks whose waiters each park on an address of their own: see {@link JvmLockHolders}. */
final class JvmLockResolver implements WaitResolver {
    private final SleepFactory sleeps;
    private final FutexWakeMatcher releases;
    private final JvmLockHolders holders;
    private final PlaceholderLanes fixed;

    JvmLockResolver(SleepFactory sleeps, JvmLockHolders holders, PlaceholderLanes fixed) {
        this.sleeps = sleeps;
        this.releases = sleeps.releases();
        this.holders = holders;
        this.fixed = fixed;
    }

    @Override
    public boolean link(Sleep sleep) {
        int wait = sleep.futexWait();
        if (wait >= 0 && releases.releaser(wait) < 0 && releases.backedOff(wait) && releases.isMonitor(wait)) {
            add(sleep, new JvmLockHolders.Hold(sleep.start(), null, false));
            return true;
        } else if (wait < 0 || !holders.isLockWait(wait)) {
            return false;
        }
        for (JvmLockHolders.Hold hold : holders.of(wait, sleep.start())) {
            if (hold.from() < sleep.end()) {
                add(sleep, hold);
            }
        }
        return true;
    }

    private void add(Sleep sleep, JvmLockHolders.Hold hold) {
        Link link = new Link(Wait.LOCK, sleeps.resource(sleep), !hold.sure(), Resource.UNNAMED_LOCK);
        sleep.lane()
                .addLink(
                        Math.max(sleep.start(), hold.from()),
                        requireNonNullElse(hold.lane(), fixed.unheld()),
                        sleeps.threads().graph.number(link));
    }
}
