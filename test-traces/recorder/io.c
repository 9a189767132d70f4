/* Workloads for the system call records and the I/O findings.
 *     io wasteful|thrifty|puts ROUNDS    the same four operations done badly and done well; or synced writes alone
 *     io descriptors                     descriptors made in every way, with the kernel's name for each in $NAMES
 *     io account FILE COMMAND...         runs a command, and writes what /proc/PID/io counted after its exec to FILE */
#define main lab_main
#include "lab.c"
#undef main
#include <sys/eventfd.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

static char data[1 << 16];
static int create(const char *path) { return open(path, O_RDWR | O_CREAT | O_APPEND, 0644); }
#define REQUEST(op, body) do { Span s = begin(op, 0); body; finish(&s, "", 0); nap(2 * MS); } while (0)
#define TIMES(n) for (int k = 0; k < (n); k++)

/* Writes as compaction does, but to another disk than the requests use. */
static void *archiver(void *arg) {
    char *block = aligned_alloc(4096, 1 << 19); memset(block, 1, 1 << 19); name("archiver");
    int fd = open("/out/archive.bin", O_WRONLY | O_CREAT | O_DIRECT, 0644);
    while (!done) { nap(50 * MS); pwrite(fd, block, 1 << 19, 0); }
    return unlink("/out/archive.bin"), NULL;
}
static void operations(int wasteful) {
    int table = create("/data/table.db"), journal = create("/data/journal.log"), settings = create("/data/settings.txt");
    int audit = create("/data/audit.log");
    pthread_t background = go(archiver, 0);
    write(settings, data, 40);
    for (int i = 0; i < rounds; i++) {
        REQUEST("checkpoint", write(table, data, sizeof data);
            if (wasteful) { int again = open("/data/table.db", O_RDONLY); fsync(again); close(again); } else fsync(table));
        REQUEST("append", if (wasteful) TIMES(3) { write(journal, data, 100); fdatasync(journal); }
            else { TIMES(3) write(journal, data, 4096); fdatasync(journal); });
        REQUEST("parse", lseek(settings, 0, SEEK_SET);
            if (wasteful) { TIMES(40) read(settings, data, 1); TIMES(20) write(audit, data, 8); }
            else { read(settings, data, 4096); write(audit, data, 160); });
        REQUEST("look-up", TIMES(wasteful ? 10 : i == 0) open("/data/missing.conf", O_RDONLY); churn(20000));
    }
    done = 1; pthread_join(background, 0);
}
static void synced_puts(void) {
    int fd = create("/data/puts.log");
    for (int i = 0; i < rounds; i++) { REQUEST("put", write(fd, data, 8192); fdatasync(fd)); nap(30 * MS); }
}

/* Seeks to an offset that no other call uses, by which a test finds the call, and notes what the kernel calls the file. */
static void probe(long mark, int fd) {
    char link[64], target[256] = "";
    lseek(fd, 770000 + mark, SEEK_SET);
    sprintf(link, "/proc/self/fd/%d", fd); readlink(link, target, sizeof target - 1);
    FILE *names = fopen(getenv("NAMES"), "a"); fprintf(names, "%ld,%s\n", 770000 + mark, target); fclose(names);
}
static void *opener(void *arg) { dup2(create("/tmp/by-thread"), 60); return 0; }
static void descriptors(void) {
    int pair[2], kept = create("/tmp/kept"), folder;
    probe(1, 9); /* opened by the shell before the session began */
    probe(2, kept); probe(3, dup(kept)); probe(4, dup2(kept, 40)); probe(5, fcntl(kept, F_DUPFD_CLOEXEC, 41));
    probe(6, dup3(create("/tmp/other"), 42, O_CLOEXEC)); dup2(kept, 43); fcntl(43, F_SETFD, FD_CLOEXEC);
    probe(7, dup2(42, 40)); close(kept); probe(8, kept);
    mkdir("/tmp/sub", 0755); folder = open("/tmp/sub", O_DIRECTORY); probe(9, openat(folder, "inner", O_CREAT | O_RDWR, 0644));
    chdir("/tmp"); probe(10, create("./relative")); fchdir(folder); dup2(create("old"), 44); rename("old", "new"); probe(11, 44);
    pipe(pair); probe(12, pair[1]); probe(13, eventfd(0, 0));
    pthread_join(go(opener, 0), 0); probe(14, 60);
    struct sockaddr_in on = address(peer, 7003); listener = socket(AF_INET, SOCK_STREAM, 0);
    bind(listener, (void *)&on, sizeof on); listen(listener, 1); probe(15, dial(peer, 7003));
    probe(16, accept(listener, (void *)&on, &(socklen_t){sizeof on}));
    dup2(60, 50); syscall(SYS_close_range, 50, 55, 0); probe(17, 50);
    if (!fork()) { probe(18, 41); dup2(9, 44); probe(19, 44); execl("/lab/io", "io", "executed", NULL); }
    wait(0); probe(20, 44); probe(21, 41);
}
static void executed(void) { for (int fd = 40; fd < 45; fd++) probe(fd, fd); }

static void counts(int pid, long *values) {
    char path[64]; sprintf(path, "/proc/%d/io", pid); FILE *io = fopen(path, "r");
    fscanf(io, "rchar: %ld wchar: %ld syscr: %ld syscw: %ld", values, values + 1, values + 2, values + 3); fclose(io);
}
/* The kernel counts its own reading of the program, so the first count is taken when the exec has returned. */
static int account(char **argv) {
    long before[4], after[4]; siginfo_t how; int pid = fork();
    if (!pid) { ptrace(PTRACE_TRACEME, 0, 0, 0); execvp(argv[1], argv + 1); _exit(127); }
    waitpid(pid, 0, 0); counts(pid, before); ptrace(PTRACE_DETACH, pid, 0, 0);
    waitid(P_PID, pid, &how, WEXITED | WNOWAIT); counts(pid, after);
    FILE *out = fopen(argv[0], "w"); fprintf(out, "pid,rchar,wchar,syscr,syscw\n%d", pid);
    TIMES(4) fprintf(out, ",%ld", after[k] - before[k]);
    return fprintf(out, "\n"), fclose(out);
}

int main(int argc, char **argv) {
    service = argv[1];
    if (IS("account")) return account(argv + 2);
    if (argc > 2) rounds = atol(argv[2]);
    spans = fopen(getenv("SPANS"), "a"); setvbuf(spans, malloc(1 << 22), _IOFBF, 1 << 22);
    if (IS("wasteful") || IS("thrifty")) operations(IS("wasteful"));
    if (IS("puts")) synced_puts();
    if (IS("descriptors")) descriptors();
    if (IS("executed")) executed();
    return fclose(spans);
}
