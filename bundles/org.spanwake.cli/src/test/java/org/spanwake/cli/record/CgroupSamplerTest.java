package org.spanwake.cli.record;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On folders that are laid out as the kernel's documentation describes /proc and the cgroup hierarchies. */
class CgroupSamplerTest {
    @TempDir
    Path root;

    private void put(String name, String text) throws IOException {
        Files.createDirectories(root.resolve(name).getParent());
        Files.writeString(root.resolve(name), text + "\n");
    }

    private void group(String name, String max, int throttled, String pids) throws IOException {
        put("cg/" + name + "/cpu.max", max + " 100000");
        put("cg/" + name + "/cgroup.procs", pids.replace(' ', '\n'));
        put(
                "cg/" + name + "/cpu.stat",
                "usage_usec 5\nnr_periods " + 2 * throttled + "\nnr_throttled " + throttled + "\nthrottled_usec "
                        + 1000 * throttled);
    }

    private CgroupSampler unified(long... traced) throws IOException {
        put("proc/self/mounts", "proc /proc proc rw 0 0\nnone " + root.resolve("cg") + " cgroup2 rw 0 0");
        return new CgroupSampler(root.resolve("proc"), () -> traced);
    }

    private void memory(String name, String high, String max, int count) throws IOException {
        put("cg/" + name + "/memory.high", high);
        put("cg/" + name + "/memory.max", max);
        put("cg/" + name + "/memory.events", "low 9\nhigh " + count + "\nmax " + 2 * count + "\noom 9");
        put("cg/" + name + "/memory.stat", "anon 9\npgfault 9\npgmajfault " + 3 * count);
        put(
                "cg/" + name + "/memory.pressure",
                "some avg10=0.50 avg60=0.10 avg300=0.00 total=" + 1000 * count
                        + "\nfull avg10=0.00 avg60=0.00 avg300=0.00 total=9");
    }

    /** The rows, which must say nothing of memory, without those cells. */
    private String rows(CgroupSampler log) throws IOException {
        return wholeRows(log).replace(",,,,,,\n", "\n");
    }

    private String wholeRows(CgroupSampler log) throws IOException {
        log.write(root);
        String text = Files.readString(root.resolve("cgroups.csv"));
        assertEquals(
                "time_ns,cgroup,pids,quota_us,period_us,nr_periods,nr_throttled,throttled_us,memory_high_bytes,"
                        + "memory_max_bytes,memory_high_events,memory_max_events,major_faults,memory_stall_us,"
                        + "tids,container",
                text.lines().findFirst().orElseThrow());
        return text.substring(text.indexOf('\n') + 1).replaceAll("(?m)^\\d{19},|,,$", "");
    }

    @Test
    void aTracedGroupAndItsLimitedAncestorAreFollowedWhenTheLimitIsLifted() throws IOException {
        group("pod", "20000", 1, "");
        group("pod/a,b", "max", 0, "7 0");
        group("pod/sidecar", "max", 0, "9");
        group("empty", "5000", 0, "");
        group("free", "max", 3, "11");
        put("proc/7/cgroup", "0::/pod/a,b");
        CgroupSampler log = unified(7, 404);
        log.sample(true);
        group("pod", "max", 4, "");
        log.sample(true);
        assertEquals("""
                /pod,7 9,20000,100000,2,1,1000
                "/pod/a,b",7,,100000,0,0,0
                /pod,,,100000,8,4,4000
                "/pod/a,b",,,100000,0,0,0
                """, rows(log));
    }

    @Test
    void throttlingBeforeAGroupWasNoticedIsCountedAndAGroupMayVanish() throws IOException {
        group("old", "max", 3, "7");
        CgroupSampler log = unified();
        log.sample(true);
        group("old", "max", 5, "7");
        group("new", "50000", 2, "8");
        log.sample(true);
        PathUtils.deleteDirectory(root.resolve("cg/new"));
        log.sample(true);
        assertEquals("""
                /new,8,50000,100000,0,0,0
                /new,,50000,100000,4,2,2000
                /old,7,,100000,6,3,3000
                /old,,,100000,10,5,5000
                /old,,,100000,10,5,5000
                """, rows(log));
    }

    @Test
    void aMemoryLimitIsFollowedWithOrWithoutTheCpuController() throws IOException {
        group("both", "max", 0, "7");
        memory("both", "max", "8192", 1);
        put("cg/free/cgroup.procs", "8");
        memory("free", "max", "max", 1);
        put("cg/only/cgroup.procs", "9");
        put("cg/only/cpu.stat", "usage_usec 5");
        memory("only", "4096", "max", 2);
        memory("empty", "4096", "max", 0);
        CgroupSampler log = unified();
        log.sample(true);
        memory("only", "max", "max", 5);
        Files.delete(root.resolve("cg/both/memory.pressure"));
        log.sample(true);
        assertEquals("""
                /both,7,,100000,0,0,0,,8192,1,2,3,1000
                /only,9,,,,,,4096,,2,4,6,2000
                /both,,,100000,0,0,0,,8192,1,2,3,
                /only,,,,,,,,,5,10,15,5000
                """, wholeRows(log));
    }

    @Test
    void pressureBeforeAMemoryLimitWasNoticedIsCounted() throws IOException {
        put("cg/old/cgroup.procs", "7");
        memory("old", "max", "max", 1);
        CgroupSampler log = unified();
        log.sample(true);
        memory("old", "4096", "max", 2);
        put("cg/new/cgroup.procs", "8");
        memory("new", "max", "8192", 3);
        log.sample(true);
        assertEquals("""
                /new,8,,,,,,,8192,0,0,0,0
                /new,,,,,,,,8192,3,6,9,3000
                /old,7,,,,,,,,1,2,3,1000
                /old,,,,,,,4096,,2,4,6,2000
                """, wholeRows(log));
    }

    @Test
    void aFlightRecorderKeepsTheRowsOfEarlierSnapshots() throws IOException {
        CgroupSampler log = unified();
        for (int count = 1; count <= 3; count++) {
            group("svc", "10000", count, "7");
            log.keepLast(Duration.ofSeconds(-1));
            log.sample(true);
            if (count == 1) {
                log.write(root);
            }
        }
        assertEquals("/svc,7,10000,100000,2,1,1000\n/svc,,10000,100000,6,3,3000\n", rows(log));
    }

    @Test
    void versionOneIsTakenWhereItHasTheController() throws IOException {
        put(
                "proc/self/mounts",
                "none /unified cgroup2 rw 0 0\nnone /set cgroup rw,cpuset 0 0\nnone " + root.resolve("cg")
                        + " cgroup rw,cpu,cpuacct 0 0");
        put("proc/7/cgroup", "3:cpuset:/other\n2:cpu,cpuacct:/free\n0::/");
        for (String name : new String[] {"free", "svc"}) {
            put("cg/" + name + "/cpu.cfs_quota_us", name.equals("free") ? "-1" : "25000");
            put("cg/" + name + "/cpu.cfs_period_us", "50000");
            put("cg/" + name + "/cpu.stat", "nr_periods 9\nnr_throttled 4\nthrottled_time 7000000");
            put("cg/" + name + "/cgroup.procs", name.equals("free") ? "7" : "8");
        }
        CgroupSampler log = new CgroupSampler(root.resolve("proc"), () -> new long[] {7});
        log.sample(true);
        assertEquals("/free,7,,50000,9,4,7000\n/svc,8,25000,50000,9,4,7000\n", rows(log));
    }

    @Test
    void theThreadsOfALimitedGroupAreListedEvenIfItHasNoProcessOfItsOwn() throws IOException {
        group("svc/threaded", "10000", 0, "");
        put("cg/svc/threaded/cgroup.threads", "12\n11");
        CgroupSampler log = unified();
        log.sample(true);
        log.sample(true);
        assertEquals("/svc/threaded,,10000,100000,0,0,0,,,,,,,11 12,\n/svc/threaded,,10000,100000,0,0,0\n", rows(log));
    }

    @Test
    void aKubernetesContainerIsNamedByTheLinkToItsLog() throws IOException {
        String id = "0123456789abcdef".repeat(4);
        put("logs/checkout-6f7d_shop_my-server-" + id + ".log", "");
        Path logs = root.resolve("logs");
        assertEquals("my-server of pod shop/checkout-6f7d", ContainerNames.of("/kubepods/crio-" + id + ".scope", logs));
        assertEquals("", ContainerNames.of("/docker/" + "f".repeat(64), logs));
        assertEquals("", ContainerNames.of("/docker/" + id, root.resolve("none")));
    }

    @Test
    void fromInsideAContainerThereIsNoFile() throws IOException {
        group("svc", "10000", 1, "7");
        Files.createSymbolicLink(
                Files.createDirectories(root.resolve("proc/self/ns")).resolve("pid"), Path.of("pid:[4026532001]"));
        CgroupSampler log = unified();
        log.sample(true);
        log.write(root);
        assertFalse(Files.exists(root.resolve("cgroups.csv")));
    }

    @Test
    void withNoCgroupsThereIsNoFile() throws IOException {
        CgroupSampler log = new CgroupSampler(root, () -> new long[] {1});
        log.sample(true);
        log.write(root);
        assertFalse(Files.exists(root.resolve("cgroups.csv")));
    }
}
