package org.spanwake.ui.views;

import java.util.BitSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The requests that the views are narrowed to, by a pick in a chart or a menu and by the search. Each is an array of
 * root spans, or null if it does not narrow.
 *
 * @param reason tells the user how they were picked
 * @param shown those that are both picked and found, in the order of the pick if there is one
 * @param shownSet the same roots as a set
 */
public record Narrowing(
        int @Nullable [] picked,
        String reason,
        int @Nullable [] found,
        String query,
        int @Nullable [] shown,
        BitSet shownSet) {
    static final Narrowing NONE = of(null, "", null, "");

    private static Narrowing of(int @Nullable [] picked, String reason, int @Nullable [] found, String query) {
        int[] shown = picked == null ? found : picked;
        if (picked != null && found != null) {
            shown = IntStream.of(picked).filter(setOf(found)::get).toArray();
        }
        return new Narrowing(picked, reason, found, query, shown, shown == null ? new BitSet() : setOf(shown));
    }

    private static BitSet setOf(int[] roots) {
        return IntStream.of(roots).collect(BitSet::new, BitSet::set, BitSet::or);
    }

    Narrowing withPick(int @Nullable [] roots, String newReason) {
        return roots == picked ? this : of(roots, newReason, found, query);
    }

    Narrowing withSearch(String newQuery, int @Nullable [] roots) {
        return roots == found && newQuery.equals(query) ? this : of(picked, reason, roots, newQuery);
    }

    boolean shows(int root) {
        return shown == null || shownSet.get(root);
    }
}
