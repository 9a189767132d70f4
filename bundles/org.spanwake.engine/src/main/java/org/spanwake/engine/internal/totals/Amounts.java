package org.spanwake.engine.internal.totals;

import com.carrotsearch.hppc.IntLongHashMap;
import com.carrotsearch.hppc.cursors.IntLongCursor;
import java.util.LinkedHashMap;
import java.util.Map;

/** Helpers for maps whose values are amounts of time. */
public final class Amounts {
    private Amounts() {}

    public static void addAll(IntLongHashMap from, IntLongHashMap to) {
        for (IntLongCursor amount : from) {
            to.addTo(amount.key, amount.value);
        }
    }

    /** The key with the largest amount, or -1 if there is none. The smaller key wins a tie. */
    public static int largest(IntLongHashMap amounts) {
        int top = -1;
        long most = 0;
        for (IntLongCursor amount : amounts) {
            if (amount.value > most || (amount.value == most && amount.key < top)) {
                top = amount.key;
                most = amount.value;
            }
        }
        return top;
    }

    /** Orders a map by its amounts, and leaves out those that are not positive. Equal ones keep their order. */
    public static <K> Map<K, Long> largestFirst(Map<K, Long> amounts) {
        Map<K, Long> sorted = new LinkedHashMap<>();
        amounts.entrySet().stream()
                .filter(entry -> entry.getValue() > 0)
                .sorted(Map.Entry.<K, Long>comparingByValue().reversed())
                .forEach(entry -> sorted.put(entry.getKey(), entry.getValue()));
        return sorted;
    }
}
