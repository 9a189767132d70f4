/* A client of Cassandra's native protocol, version 4, on loopback.
 *   cql STATEMENT...      runs each; fails if one does
 *   cql -l SECONDS        alternates writes and reads of lab.items, and prints each one's start and duration */
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static int server;

static long long now(void) {
    struct timespec t;
    clock_gettime(CLOCK_REALTIME, &t);
    return t.tv_sec * 1000000000LL + t.tv_nsec;
}

static void put32(unsigned char *at, unsigned value) {
    value = htonl(value);
    memcpy(at, &value, 4);
}

static void ask(int opcode, const void *body, unsigned size) {
    static unsigned char frame[1 << 16];
    unsigned length;
    memcpy(frame, "\4\0\0\1", 4);
    frame[4] = opcode;
    put32(frame + 5, size);
    memcpy(frame + 9, body, size);
    if (write(server, frame, 9 + size) < 0 || recv(server, frame, 9, MSG_WAITALL) != 9) exit(1);
    memcpy(&length, frame + 5, 4);
    length = ntohl(length);
    if (length > sizeof frame - 9 || (length && recv(server, frame + 9, length, MSG_WAITALL) != length)) exit(1);
    if (frame[4] == 0) {
        fprintf(stderr, "%.*s\n", frame[13] << 8 | frame[14], frame + 15);
        exit(1);
    }
}

static void query(const char *text) {
    unsigned char body[1024];
    unsigned size = strlen(text);
    put32(body, size);
    memcpy(body + 4, text, size);
    memcpy(body + 4 + size, "\0\1\0", 3); /* consistency ONE, no flags */
    ask(7, body, size + 7);
}

int main(int argc, char **argv) {
    static const char options[] = "\0\1\0\13CQL_VERSION\0\0053.0.0";
    struct sockaddr_in address = {AF_INET, htons(9042), {htonl(INADDR_LOOPBACK)}};
    server = socket(AF_INET, SOCK_STREAM, 0);
    if (argc < 2 || connect(server, (struct sockaddr *)&address, sizeof address)) return 1;
    ask(1, options, sizeof options - 1);
    if (strcmp(argv[1], "-l")) {
        for (int i = 1; i < argc; i++) query(argv[i]);
        return 0;
    }
    for (long long i = 0, end = now() + atoll(argv[2]) * 1000000000; now() < end; i++) {
        char text[200];
        sprintf(text, i % 2 ? "SELECT name FROM lab.items WHERE id = %lld"
                            : "INSERT INTO lab.items (id, name) VALUES (%lld, 'item')", i / 2 % 100);
        long long start = now();
        query(text);
        printf("%lld,%lld\n", start, now() - start);
        usleep(10000);
    }
}
