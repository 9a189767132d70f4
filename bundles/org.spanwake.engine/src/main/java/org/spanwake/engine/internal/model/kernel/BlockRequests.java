package org.spanwake.engine.internal.model.kernel;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.IntObjectHashMap;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.store.NamedColumns;
import org.spanwake.engine.internal.store.Row;

/** Records the requests to block devices, each with what was ahead of it in its device's queue. */
public final class BlockRequests extends NamedColumns {
    /** A limit on each device's queue, so that requests whose completion was lost do not pile up. */
    private static final int MAX_IN_FLIGHT = 1024;

    private final IntColumn devices = ints("device");
    private final LongColumn sectors = longs("sector");
    private final LongColumn issueTimes = longs("issued");
    private final LongColumn completions = longs("completed");
    private final IntColumn issuers = ints("issuer");
    private final IntColumn sizes = ints("sectors");
    private final IntColumn countsAhead = ints("count_ahead");
    private final IntColumn largestAhead = ints("largest_ahead");
    private final IntObjectHashMap<IntArrayList> inFlight = new IntObjectHashMap<>();
    private final Map<Integer, String> deviceNames = new HashMap<>();

    /** Loads the requests of an index, or starts with none for null. */
    public BlockRequests(@Nullable Row stored) {
        super(stored);
        if (stored != null) {
            stored.rows("disk", disk -> deviceNames.put(disk.integer("device"), disk.text("name")));
        }
    }

    @Override
    public void save(Row row) {
        super.save(row);
        row.putRows(
                "disk",
                deviceNames.entrySet(),
                (disk, to) -> to.put("device", disk.getKey()).put("name", disk.getValue()));
    }

    public void name(int device, String name) {
        deviceNames.put(device, name);
    }

    /** Records a request that is sent to a device. {@code issuer} is a thread, or -1 if that is not known. */
    public void issue(long time, int device, long sector, int sectorCount, int issuer) {
        IntArrayList queue = inFlight.get(device);
        if (queue == null) {
            queue = new IntArrayList();
            inFlight.put(device, queue);
        }
        // A request that the driver sent back is issued again.
        int reissued = sectorCount == 0 ? -1 : find(queue, sector, sectorCount);
        if (reissued >= 0 || queue.size() == MAX_IN_FLIGHT) {
            queue.removeAt(Math.max(0, reissued));
        }
        int request = add(time, device, sector, sectorCount, issuer);
        for (int i = 0; i < queue.size(); i++) {
            int other = queue.get(i);
            if (issuers.get(other) != issuer) {
                countsAhead.set(request, countsAhead.get(request) + 1);
                if (largestAhead.get(request) < 0 || sizes.get(other) > sizes.get(largestAhead.get(request))) {
                    largestAhead.set(request, other);
                }
            }
        }
        queue.add(request);
    }

    /** Returns the request that completed; a new one if its issue was not seen. */
    public int complete(long time, int device, long sector, int sectorCount) {
        IntArrayList queue = inFlight.get(device);
        int index = queue == null ? -1 : find(queue, sector, sectorCount);
        int request = queue == null || index < 0 ? add(time, device, sector, sectorCount, -1) : queue.removeAt(index);
        completions.set(request, time);
        return request;
    }

    /**
     * Finds a request in a queue, or returns -1. A flush has no sectors: it is issued at sector 0, and completes at
     * sector 0 or -1.
     */
    private int find(IntArrayList queue, long sector, int sectorCount) {
        long issuedAt = sectorCount == 0 && sector == -1 ? 0 : sector;
        for (int i = 0; i < queue.size(); i++) {
            int request = queue.get(i);
            if (sectors.get(request) == issuedAt && (sizes.get(request) == 0) == (sectorCount == 0)) {
                return i;
            }
        }
        return -1;
    }

    private int add(long time, int device, long sector, int sectorCount, int issuer) {
        devices.add(device);
        sectors.add(sector == -1 ? 0 : sector);
        issueTimes.add(time);
        completions.add(time);
        issuers.add(issuer);
        sizes.add(sectorCount);
        countsAhead.add(0);
        largestAhead.add(-1);
        return devices.size() - 1;
    }

    /** Empties the queues, because after lost events it is not known which requests are still in flight. */
    public void forgetInFlight() {
        inFlight.clear();
    }

    /** The names that the recording gives to disks, by their numbers. */
    public Map<Integer, String> deviceNames() {
        return Collections.unmodifiableMap(deviceNames);
    }

    /** The disk's name, or its major and minor numbers. */
    public String device(int request) {
        int device = devices.get(request);
        String name = deviceNames.get(device);
        return name != null ? name : (device >>> 20) + ":" + (device & 0xFFFFF);
    }

    public long issued(int request) {
        return issueTimes.get(request);
    }

    /**
     * When the device began to work for a request. A journal's write that must be durable is up to three requests: a
     * flush, the data and another flush. After the last, the kernel completes the write again, with no sectors.
     */
    public long begun(int request) {
        int write = sizes.get(request) == 0 && sectors.get(request) != 0
                ? latestBefore(request, other -> sizes.get(other) > 0 && sectors.get(other) == sectors.get(request))
                : -1;
        if (write < 0) {
            return issued(request);
        }
        // The worker that issued a first flush issues the data as soon as that is done.
        int flush = latestBefore(write, other -> issuer(other) == issuer(write));
        boolean leads = flush >= 0
                && sizes.get(flush) == 0
                && completed(flush) <= issued(write)
                && issued(write) - completed(flush) < completed(flush) - issued(flush);
        return issued(leads ? flush : write);
    }

    private int latestBefore(int request, IntPredicate wanted) {
        for (int other = request - 1; other >= Math.max(0, request - MAX_IN_FLIGHT); other--) {
            if (devices.get(other) == devices.get(request) && wanted.test(other)) {
                return other;
            }
        }
        return -1;
    }

    /** When a request completed, or when it was issued if its completion was not seen. */
    public long completed(int request) {
        return completions.get(request);
    }

    /** The number of requests. They are numbered in the order of their issue. */
    public int size() {
        return issueTimes.size();
    }

    public int issuer(int request) {
        return issuers.get(request);
    }

    /** How many requests of other threads were in flight when this one was issued. */
    public int countAhead(int request) {
        return countsAhead.get(request);
    }

    /** The largest of the requests that {@link #countAhead} counts, or -1. */
    public int largestAhead(int request) {
        return largestAhead.get(request);
    }
}
