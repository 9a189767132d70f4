package org.spanwake.engine;

import java.util.Random;

/** Stories of busy hosts, with and without CPU limits. Every request is called "get". */
final class CrowdedHosts {
    static final long TICK = 0xA1;
    static final long PROFILER = 0xA2;
    static final long PERIOD = 0xA3;
    private static final long SLICE_TIMER = 0xA4;
    private static final int SERVICE = 1;
    private static final int OTHER = 50;

    private CrowdedHosts() {}

    /** Adds a timer that fires from one time until another. */
    static Lab timer(Lab lab, int cpu, long callback, double first, double period, double end) {
        for (double at = first; at < end; at += period) {
            lab.tick(at, cpu, callback, callback << 24 | (long) cpu << 20 | Math.round(1000 * first));
        }
        return lab;
    }

    private static Lab serviceAnd(String other) {
        return new Lab().thread(SERVICE, SERVICE, "service").thread(OTHER, OTHER, other);
    }

    /** No limit: a batch job takes CPU 0 for 40 to 80 ms in each of 30 requests, from one tick to another. */
    static Lab neighbour() {
        Lab lab = serviceAnd("batch-job").run(1, 0, SERVICE);
        Random random = new Random(1);
        double time = 2;
        for (int i = 1; i <= 30; i++) {
            double from = (Math.floor(time / 4) + 1) * 4 + 0.01;
            double to = from + 4 * (10 + random.nextInt(11));
            lab.start(time, 0, i, "get").run(from, 0, OTHER).run(to, 0, SERVICE).end(to + 2, 0, i);
            time = to + 3;
        }
        return timer(timer(lab, 0, TICK, 4, 4, 3000), 1, TICK, 4, 4, 20);
    }

    /**
     * No limit: on each of four CPUs, a thread of the service takes turns with some batch jobs for 3 s. A turn ends at
     * a tick or, as from Linux 7.1, at the scheduler's own timer.
     */
    static Lab saturated(int jobs, boolean sliceTimer) {
        Lab lab = new Lab().threads("service", "w2", "w3", "w4");
        Random random = new Random(2);
        long span = 0;
        for (int cpu = 0; cpu < 4; cpu++) {
            for (int job = 100 * (cpu + 1) + 1; job <= 100 * (cpu + 1) + jobs; job++) {
                lab.thread(job, job, "batch-job");
            }
            double time = 4.01;
            for (int turn = 0; time < 2900 || turn % (jobs + 1) != 1; turn++) {
                int job = turn % (jobs + 1);
                lab.run(time, cpu, job == 0 ? cpu + 1 : 100 * (cpu + 1) + job);
                if (job == 0 && turn > 0) {
                    lab.end(time + 0.5, cpu, span);
                }
                if (job == 0 && time < 2900) {
                    lab.start(time + 0.6, cpu, ++span, "get");
                }
                time += sliceTimer ? 2.8 + 0.05 * random.nextDouble() : 4;
                if (sliceTimer) {
                    lab.tick(time - 0.005, cpu, SLICE_TIMER, 0x4000 + cpu);
                }
            }
            timer(lab, cpu, TICK, 4, 4, 3000);
        }
        return lab;
    }

    /**
     * A limit of 20 ms in 100, which holds each of 29 requests for 80 ms. Meanwhile siblings are woken. From Linux 6.18
     * each then runs until it would return to user space.
     */
    static Lab throttled(int siblings, boolean siblingsRun, boolean busy) {
        Random random = new Random(3);
        int other = busy ? OTHER : 0;
        Lab lab = new Lab().threads("service", "w2", "w3", "w4", "w5").thread(OTHER, OTHER, "batch-job");
        lab.run(0.5, 0, other).wake(100, 0, SERVICE, 0);
        for (int i = 1; i <= 30; i++) {
            double refill = 100 * i;
            for (int sibling = 2; sibling <= 1 + siblings; sibling++) {
                lab.run(refill + 0.05 * sibling, 0, sibling == 2 ? Lab.RUNNABLE : Lab.SLEEPING, sibling);
            }
            nextRequest(lab.run(refill + 0.3, 0, Lab.SLEEPING, SERVICE), i).run(refill + 20, 0, other);
            double[] times =
                    random.doubles(siblings, refill + 21, refill + 99).sorted().toArray();
            for (int sibling = 2; sibling <= 1 + siblings; sibling++) {
                double woken = times[sibling - 2] + 0.1 * sibling;
                lab.timerWakes(woken, 0, sibling);
                if (siblingsRun) {
                    lab.run(woken + 0.01, 0, sibling).run(woken + 0.03, 0, other);
                }
            }
        }
        return timer(timer(lab, 0, TICK, 4.002, 4, 3100), 1, PERIOD, 100, 100, 3050);
    }

    private static Lab nextRequest(Lab lab, int period) {
        if (period > 1) {
            lab.end(100 * period + 5, 0, period - 1);
        }
        return period < 30 ? lab.start(100 * period + 15, 0, period, "get") : lab;
    }

    /**
     * Two processes share a CPU. The service runs for 20 ms of each period, and waits for the other 80 in each of 29
     * requests. The other runs from {@code otherRuns} to 90 ms, and a second timer fires {@code phase} after the first.
     */
    static Lab twoLimits(double phase, double otherRuns) {
        Lab lab = serviceAnd("other-container").wake(99, 0, SERVICE, 0);
        for (int i = 1; i <= 30; i++) {
            double refill = 100 * i;
            nextRequest(lab.run(refill + 0.05, 0, SERVICE), i);
            if (otherRuns > 20.05) {
                lab.run(refill + 20.05, 0, 0);
            }
            lab.run(refill + otherRuns, 0, OTHER).run(refill + 90, 0, 0);
        }
        timer(timer(lab, 1, PERIOD, 100, 100, 3050), 1, PERIOD, 100 + phase, 100, 3050);
        return timer(lab, 0, TICK, 4.002, 4, 3100);
    }

    /**
     * On a busy CPU, each of 40 requests runs for 20 ms and then waits for a refill. With a pod above the container,
     * the same limit is there twice, 50 ms out of phase, and a request needs the later refill. So it waits for 70 ms.
     */
    static Lab nested(boolean pod) {
        Lab lab = serviceAnd("batch-job").run(1, 0, OTHER);
        for (int i = 1; i <= 40; i++) {
            double start = 400 * i + (pod && i % 2 == 0 ? 60 : 10);
            lab.timerWakes(start - 0.1, 0, SERVICE)
                    .run(start - 0.05, 0, SERVICE)
                    .start(start, 0, i, "get");
            lab.run(start + 20, 0, OTHER).run(start + 90.05, 0, SERVICE);
            lab.end(start + 100, 0, i).run(start + 100.1, 0, Lab.SLEEPING, OTHER);
        }
        if (pod) {
            timer(lab, 1, PERIOD, 150, 100, 16_500);
        }
        return timer(timer(lab, 1, PERIOD, 100, 100, 16_500), 0, TICK, 4.002, 4, 16_500);
    }
}
