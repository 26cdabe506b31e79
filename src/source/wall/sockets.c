/* The addresses come from the tables in /proc/PID/net. A copy of the descriptor would tell them at
 * once, but taking one moves the socket to our network class and can delay its closing. Reading a
 * table walks all the kernel's sockets of that protocol, so one reading names every socket in it,
 * and readings have a budget. */
#include "source/wall/sockets.h"

#include "base/array.h"
#include "base/clock.h"
#include "base/descriptor.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>

/* A search is paid for by a pause of this many times its CPU time, but may run up a debt. */
#define PAUSE_FACTOR 500
#define LONGEST_DEBT_NS (5 * HOTLINE_NS_PER_SECOND)
#define MOST_NAMES 8192
#define NAME_BYTES 160
#define ADDRESS_BYTES (INET6_ADDRSTRLEN + sizeof "[]:65535")
#define DIGITS_PER_WORD 8

/* Of a line in the tables. */
enum socket_field {
    INTERNET_LOCAL = 1,
    INTERNET_REMOTE,
    UNIX_INODE = 6,
    UNIX_PATH,
    INTERNET_INODE = 9,
    SOCKET_FIELDS,
};

static const struct socket_protocol {
    const char *kernel_name;
    const char *table;
    const char *name;
    int family;
} protocols[] = {
    {"TCP", "tcp", "TCP", AF_INET},    {"TCPv6", "tcp6", "TCP", AF_INET6},
    {"UDP", "udp", "UDP", AF_INET},    {"UDPv6", "udp6", "UDP", AF_INET6},
    {"UNIX", "unix", "UNIX", AF_UNIX}, {"UNIX-STREAM", "unix", "UNIX", AF_UNIX},
};

void hotline_sockets_fini(struct hotline_sockets *sockets)
{
    size_t position = 0;
    for (char *name; (name = hotline_map_next(&sockets->names, &position));)
        free(name);
    hotline_map_fini(&sockets->names);
}

static const struct socket_protocol *protocol_of(const char *link)
{
    char name[32] = "";
    getxattr(link, "system.sockprotoname", name, sizeof name - 1);
    for (size_t i = 0; i < HOTLINE_COUNT_OF(protocols); i++)
        if (strcmp(name, protocols[i].kernel_name) == 0)
            return &protocols[i];
    return NULL;
}

/* The field is the address's 32-bit words as they lie in memory, a colon and the port. Returns the
 * port. */
static unsigned long read_address(const char *field, int family, char text[ADDRESS_BYTES])
{
    uint32_t words[4] = {0};
    const size_t digits = strcspn(field, ":");
    for (size_t i = 0; i < HOTLINE_MIN(digits / DIGITS_PER_WORD, HOTLINE_COUNT_OF(words)); i++) {
        char word[DIGITS_PER_WORD + 1] = "";
        memcpy(word, field + i * DIGITS_PER_WORD, DIGITS_PER_WORD);
        words[i] = (uint32_t)strtoul(word, NULL, 16);
    }
    char host[INET6_ADDRSTRLEN] = "";
    inet_ntop(family, words, host, sizeof host);
    const uint16_t port = field[digits] ? (uint16_t)strtoul(field + digits + 1, NULL, 16) : 0;
    snprintf(text, ADDRESS_BYTES, family == AF_INET6 ? "[%s]:%u" : "%s:%u", host, port);
    return port;
}

/* Returns the socket's inode, or 0 if it has no name. */
static uint64_t read_line(char *line, const struct socket_protocol *protocol, char name[NAME_BYTES])
{
    const char *fields[SOCKET_FIELDS];
    char *rest = NULL;
    for (size_t i = 0; i < SOCKET_FIELDS; i++)
        fields[i] = strtok_r(i ? NULL : line,
                             i == UNIX_PATH && protocol->family == AF_UNIX ? "\n" : " \n", &rest)
                        ?: "";
    if (protocol->family == AF_UNIX) {
        snprintf(name, NAME_BYTES, "%s %s", protocol->name, fields[UNIX_PATH]);
        return fields[UNIX_PATH][0] ? strtoull(fields[UNIX_INODE], NULL, 10) : 0;
    }
    char local[ADDRESS_BYTES], remote[ADDRESS_BYTES];
    read_address(fields[INTERNET_LOCAL], protocol->family, local);
    const bool has_peer = read_address(fields[INTERNET_REMOTE], protocol->family, remote);
    snprintf(name, NAME_BYTES, "%s %s%s%s", protocol->name, local, has_peer ? " to " : "",
             has_peer ? remote : "");
    return strtoull(fields[INTERNET_INODE], NULL, 10);
}

static void remember(struct hotline_sockets *sockets, uint64_t inode, const char *name)
{
    char *old = hotline_map_get(&sockets->names, inode), *copy = strdup(name);
    free(copy && hotline_map_put(&sockets->names, inode, copy) ? old : copy);
}

static void read_table(struct hotline_sockets *sockets, uint32_t tid,
                       const struct socket_protocol *protocol, uint64_t wanted)
{
    char path[64], line[512], name[NAME_BYTES];
    snprintf(path, sizeof path, "/proc/%u/net/%s", tid, protocol->table);
    FILE *file = hotline_open_to_read(path);
    if (!file)
        return;
    while (fgets(line, sizeof line, file)) {
        const uint64_t inode = read_line(line, protocol, name);
        if (inode == wanted || (inode && sockets->names.count < MOST_NAMES))
            remember(sockets, inode, name);
    }
    fclose(file);
}

const char *hotline_sockets_name(struct hotline_sockets *sockets, uint32_t tid, const char *link,
                                 uint64_t inode)
{
    const uint64_t now_ns = hotline_now_ns();
    if (!hotline_map_get(&sockets->names, inode) && sockets->paid_ns < now_ns + LONGEST_DEBT_NS) {
        const uint64_t cpu_ns = hotline_clock_ns(CLOCK_THREAD_CPUTIME_ID);
        const struct socket_protocol *protocol = protocol_of(link);
        if (sockets->names.count >= MOST_NAMES)
            hotline_sockets_fini(sockets);
        remember(sockets, inode, "");
        if (protocol)
            read_table(sockets, tid, protocol, inode);
        sockets->paid_ns = HOTLINE_MAX(sockets->paid_ns, now_ns) +
                           (hotline_clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns) * PAUSE_FACTOR;
    }
    const char *name = hotline_map_get(&sockets->names, inode);
    return name && name[0] ? name : NULL;
}
