package org.spanwake.engine.internal.path;

import com.carrotsearch.hppc.LongIntHashMap;
import java.util.HashMap;
import java.util.Map;
import org.spanwake.engine.internal.graph.PauseKind;
import org.spanwake.engine.internal.model.stacks.Awaited;
import org.spanwake.engine.internal.model.stacks.StackTable;
import org.spanwake.engine.internal.model.stacks.Stacks;
import org.spanwake.engine.internal.store.Interner;

/** Gives the blames of waits their {@link Site}, and numbers the results. Not thread-safe. */
final class SiteClassifier {
    /** Bounds the heap where a recording has very many stacks. */
    private static final int MOST_REMEMBERED = 1 << 14;

    private final Stacks stacks;
    private final CodeFinder finder;
    private final Interner<Blame> blames;
    private final Interner<Site> sites = new Interner<>();
    private final Map<PathCode, Integer> siteOfCode = new HashMap<>();

    /** By the numbers of a blame and of a site, the number of the blame that has that site. */
    private final LongIntHashMap located = new LongIntHashMap();

    private PathCode lastCode = PathCode.NONE;
    private int lastSite;
    private long end;

    SiteClassifier(Stacks stacks, Interner<Blame> blames) {
        this.stacks = stacks;
        this.finder = new CodeFinder(stacks);
        this.blames = blames;
        lastSite = sites.id(Site.NONE);
    }

    /** The number of a piece's blame with its site, from a time to {@link #end}. */
    int locate(int blame, PathCursor cursor, long time) {
        end = cursor.end();
        Delay delay = blames.get(blame).delay();
        if (!hasSite(delay)) {
            return blame;
        }
        PathCode code = finder.of(cursor, time);
        end = finder.end();
        return with(
                blame,
                site(
                        strikesAnywhere(blames.get(blame))
                                ? new PathCode(StackTable.EMPTY, Awaited.NOTHING, StackTable.EMPTY, code.pause())
                                : code));
    }

    long end() {
        return end;
    }

    /** Adds the waiter's own frame to a blame of a path that waiters share. The wait is a hop of the cursor. */
    int locateShared(int blame, PathCursor cursor, int hop) {
        Blame shared = blames.get(blame);
        if (!hasSite(shared.delay()) || strikesAnywhere(shared)) {
            return blame;
        }
        Site own = sites.get(site(finder.ofWaiter(cursor, hop)));
        return with(
                blame,
                sites.id(new Site(
                        own.frame(),
                        own.awaited(),
                        shared.site().holderFrame(),
                        shared.site().pause())));
    }

    /** The code that a pause held says nothing. But Go makes the code that allocates assist its collector. */
    private static boolean strikesAnywhere(Blame blame) {
        return blame.delay() == Delay.PAUSE && !blame.detail().equals(PauseKind.GO_ASSIST.description());
    }

    /** Running and waiting for a CPU have too many frames to total, and no finding would quote them. */
    private static boolean hasSite(Delay delay) {
        return switch (delay.cause()) {
            case LOCK, POOL, QUEUE, DEPENDENCY, DISK, NETWORK, PAUSE -> true;
            default -> delay == Delay.THREAD;
        };
    }

    private int site(PathCode code) {
        if (code != lastCode) {
            if (siteOfCode.size() == MOST_REMEMBERED) {
                siteOfCode.clear();
            }
            lastCode = code;
            lastSite = siteOfCode.computeIfAbsent(code, unused -> sites.id(Site.of(code, stacks)));
        }
        return lastSite;
    }

    private int with(int blame, int site) {
        long key = (long) blame << Integer.SIZE | site;
        int number = located.getOrDefault(key, -1);
        if (number < 0) {
            number = blames.id(blames.get(blame).at(sites.get(site)));
            located.put(key, number);
        }
        return number;
    }
}
