/* The yardstick for the server's network: a bare ENet server that takes and answers as many packets, and does nothing
 * else. `enet_echo CLIENTS SECONDS UP DOWN BYTES` prints the share of a processor that it used. UP and DOWN are packets
 * a second for each client, DOWN no more than UP, and BYTES is the size of an answer. The clients are a child process.
 */
#include <enet/enet.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { TICK_RATE = 60, REQUEST_BYTES = 60, MAX_BYTES = 1200 };

static const char FILLER[MAX_BYTES];

static double seconds_on(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void sleep_until(double time) {
    struct timespec until = {(time_t)time, (long)((time - (double)(time_t)time) * 1e9)};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

static void put(ENetPeer *peer, size_t size) {
    ENetPacket *packet = enet_packet_create(FILLER, size, ENET_PACKET_FLAG_UNSEQUENCED);
    if (enet_peer_send(peer, 0, packet) != 0) enet_packet_destroy(packet);
}

static void run_clients(ENetAddress server, int count, double rate, double seconds) {
    ENetHost **hosts = calloc((size_t)count, sizeof(ENetHost *));
    if (!hosts || count < 1) exit(EXIT_FAILURE);
    for (int i = 0; i < count; i++) {
        hosts[i] = enet_host_create(NULL, 1, 1, 0, 0);
        if (!hosts[i]) exit(EXIT_FAILURE);
        enet_host_connect(hosts[i], &server, 1, 0);
    }
    double start = seconds_on(CLOCK_MONOTONIC);
    for (long turn = 0; seconds_on(CLOCK_MONOTONIC) < start + seconds; turn++) {
        ENetHost *host = hosts[turn % count];
        put(host->peers, REQUEST_BYTES);
        for (ENetEvent event; enet_host_service(host, &event, 0) > 0;) enet_packet_destroy(event.packet);
        if (turn % 32 == 0) sleep_until(start + (double)turn / count / rate);
    }
    free(hosts);
}

int main(int count, char **words) {
    if (count != 6 || enet_initialize() != 0) return EXIT_FAILURE;
    int clients = atoi(words[1]), bytes = atoi(words[5]);
    double seconds = atof(words[2]), up = atof(words[3]), down = atof(words[4]);
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);

    ENetAddress address = {0};
    enet_address_set_host_ip(&address, "127.0.0.1");
    ENetHost *host = bytes <= MAX_BYTES ? enet_host_create(&address, (size_t)clients, 1, 0, 0) : NULL;
    if (!host) return EXIT_FAILURE;
    enet_socket_set_option(host->socket, ENET_SOCKOPT_RCVBUF, 4 << 20);
    const double time_to_connect = 20;
    pid_t child = fork();
    if (child < 0) return EXIT_FAILURE;
    if (child == 0) {
        run_clients(host->address, clients, up, seconds + time_to_connect);
        return EXIT_SUCCESS;
    }

    double next = seconds_on(CLOCK_MONOTONIC), end = next + time_to_connect, start = 0, processor = 0, owed = 0;
    for (; seconds_on(CLOCK_MONOTONIC) < end; sleep_until(next += 1.0 / TICK_RATE)) {
        if (start == 0 && host->connectedPeers == (size_t)clients) {
            start = seconds_on(CLOCK_MONOTONIC);
            end = start + seconds;
            processor = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
        }
        for (ENetEvent event; enet_host_service(host, &event, 0) > 0; enet_packet_destroy(event.packet)) {
            if (event.type != ENET_EVENT_TYPE_RECEIVE) continue;
            owed += down / up;
            if (owed < 1) continue;
            owed--;
            put(event.peer, (size_t)bytes);
        }
    }
    if (start > 0) printf("%f\n", (seconds_on(CLOCK_PROCESS_CPUTIME_ID) - processor) / seconds);
    kill(child, SIGTERM);
    waitpid(child, NULL, 0);
    enet_host_destroy(host);
    return start > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
