// Unix sockets, and TCP and UDP between sockets of this program over loopback.
#include "outcome.h"
#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/un.h>

typedef struct { union { struct sockaddr any; struct sockaddr_in v4; struct sockaddr_in6 v6; struct sockaddr_un un; }; socklen_t size; } Address;
static char buffer[1 << 17];

static Address loopback(int family) {
  if (family == AF_INET) return (Address){.v4 = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}}, sizeof(struct sockaddr_in)};
  return (Address){.v6 = {AF_INET6, .sin6_addr = in6addr_loopback}, sizeof(struct sockaddr_in6)};
}

static Address name_of(int socket) {
  Address address = {.size = sizeof address.un};
  getsockname(socket, &address.any, &address.size);
  return address;
}

static int bound(int type, Address *address) {
  int result = socket(address->any.sa_family, type, 0);
  SHOW(bind(result, &address->any, address->size));
  *address = name_of(result);
  return result;
}

static int same(Address a, Address b) { return a.size == b.size && !memcmp(&a, &b, a.size); }
static int set(int socket, int level, int name, int value) { return setsockopt(socket, level, name, &value, sizeof value); }
static int get(int socket, int level, int name) {
  int value;
  return getsockopt(socket, level, name, &value, &(socklen_t){sizeof value}) ?: value;
}

static int client, server;
static void join(int listener, Address address) {
  client = socket(address.any.sa_family, SOCK_STREAM, 0);
  SHOW(connect(client, &address.any, address.size));
  Address peer = {.size = sizeof peer.un};
  server = accept4(listener, &peer.any, &peer.size, SOCK_NONBLOCK);
  SHOW(same(peer, name_of(client)) && same(address, name_of(server)));
}

static void streams(Address address) {
  int listener = bound(SOCK_STREAM | SOCK_NONBLOCK, &address), family = address.any.sa_family, count;
  int other = socket(family, SOCK_STREAM, 0);
  SHOW(bind(other, &address.any, address.size));
  SHOW(ready(other));
  SHOW(recv(other, buffer, 1, 0));
  SHOW(send(other, "x", 1, MSG_NOSIGNAL));
  SHOW(connect(other, &address.any, address.size));
  SHOW(accept(listener, NULL, NULL));
  SHOW(listen(listener, 4) + ready(listener) + get(listener, SOL_SOCKET, SO_ACCEPTCONN));
  SHOW(accept(listener, NULL, NULL));

  join(listener, address);
  SHOW(connect(client, &address.any, address.size));
  SHOW(shutdown(other, SHUT_RD) + ready(other));
  SHOW(read(server, buffer, 1));
  SHOW(write(client, "hello ", 6) + send(client, "world", 5, 0));
  SHOW(shutdown(client, SHUT_WR));
  SHOW(await(server, POLLRDHUP));
  SHOW(ioctl(server, FIONREAD, &count) ?: count);
  SHOW(recv(server, buffer, count - 3, MSG_PEEK));
  SHOW(read(server, buffer, 3));
  SHOW(recv(server, buffer, 99, MSG_WAITALL));
  SHOW(memcmp(buffer, "lo world", 8) + read(server, buffer, 1));
  SHOW(send(client, "x", 1, MSG_NOSIGNAL));
  SHOW(write(server, "bye", 3) + close(server));
  SHOW(recv(client, buffer, 9, MSG_WAITALL));
  SHOW(ready(client));
  SHOW(getpeername(client, &(struct sockaddr){0}, &(socklen_t){16}));
  SHOW(shutdown(client, SHUT_RDWR));

  // Closing with unread data resets the connection.
  join(listener, address);
  write(client, "unread", 6), await(server, POLLIN), close(server);
  SHOW(await(client, POLLIN));
  for (int i = 0; i < 2; i++) SHOW(read(client, buffer, 1));
  SHOW(send(client, "x", 1, MSG_NOSIGNAL));

  // TCP takes one write after the peer has closed.
  join(listener, address);
  close(server);
  SHOW(await(client, POLLIN));
  SHOW(send(client, "x", 1, MSG_NOSIGNAL));
  SHOW(await(client, 0));
  SHOW(read(client, buffer, 1));
  SHOW(send(client, "x", 1, MSG_NOSIGNAL));

  join(listener, address);
  setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 1000}, sizeof(struct timeval));
  SHOW(read(client, buffer, 1));
  while (write(server, buffer, sizeof buffer) > 0) {}
  SHOW(errno);

  other = socket(family, SOCK_STREAM | SOCK_NONBLOCK, 0);
  SHOW(connect(other, &address.any, address.size));
  SHOW(await(other, POLLOUT) + get(other, SOL_SOCKET, SO_ERROR));
  for (int i = 0; i < 2; i++) SHOW(connect(other, &address.any, address.size));
  await(listener, POLLIN), close(listener);
  await(other, POLLIN);
  SHOW(read(other, buffer, 1));
}

static void tcp(void) {
  Address address = loopback(AF_INET);
  int deaf = bound(SOCK_STREAM, &address), other = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
  SHOW(connect(other, &address.any, address.size));
  SHOW(await(other, POLLOUT));
  for (int i = 0; i < 2; i++) SHOW(get(other, SOL_SOCKET, SO_ERROR));
  SHOW(set(deaf, IPPROTO_TCP, TCP_NODELAY, 7) + get(deaf, IPPROTO_TCP, TCP_NODELAY));
  SHOW(set(deaf, SOL_SOCKET, SO_RCVBUF, 10000) + get(deaf, SOL_SOCKET, SO_RCVBUF));
  SHOW(set(deaf, IPPROTO_IP, IP_TTL, 300));
  SHOW(get(deaf, SOL_SOCKET, SO_TYPE) * 100 + get(deaf, SOL_SOCKET, SO_PROTOCOL));
  SHOW(get(1, SOL_SOCKET, SO_TYPE));

  // The end that closes first keeps the port for a while.
  listen(deaf, 1), join(deaf, address);
  SHOW(get(server, IPPROTO_TCP, TCP_NODELAY));
  close(server), await(client, POLLIN), close(client), close(deaf);
  SHOW(bind(socket(AF_INET, SOCK_STREAM, 0), &address.any, address.size));

  // A socket of IPv6 takes connections of IPv4 too.
  Address mapped = loopback(AF_INET6);
  inet_pton(AF_INET6, "::ffff:127.0.0.1", &mapped.v6.sin6_addr);
  int listener = bound(SOCK_STREAM, &mapped);
  listen(listener, 1), address.v4.sin_port = mapped.v6.sin6_port;
  SHOW(connect(socket(AF_INET, SOCK_STREAM, 0), &address.any, address.size));
  SHOW(same(name_of(accept(listener, NULL, NULL)), mapped));
  SHOW(shutdown(listener, SHUT_RDWR));
  SHOW(accept(listener, NULL, NULL));
}

static void datagrams(Address here, Address there) {
  int a = bound(SOCK_DGRAM, &here), b = bound(SOCK_DGRAM | SOCK_NONBLOCK, &there), count;
  Address from = {.size = sizeof from.un};
  SHOW(listen(a, 1));
  SHOW(write(a, "x", 1));
  SHOW(ready(a));
  SHOW(sendto(a, "first", 5, 0, &there.any, there.size));
  SHOW(connect(a, &there.any, there.size));
  SHOW(write(a, "", 0) + write(a, "third", 5));
  SHOW(await(b, POLLIN));
  SHOW(ioctl(b, FIONREAD, &count) ?: count);
  SHOW(recv(b, buffer, 1, MSG_PEEK | MSG_TRUNC));
  SHOW(recvfrom(b, buffer, 2, 0, &from.any, &from.size) + same(from, here));
  SHOW(await(b, POLLIN) + read(b, buffer, 9));
  struct msghdr header = {.msg_iov = (struct iovec[]){{buffer, 1}, {buffer + 5, 2}}, 2};
  await(b, POLLIN);
  SHOW(recvmsg(b, &header, 0));
  SHOW(header.msg_flags + buffer[6]);
  SHOW(read(b, buffer, 9));
  set(a, SOL_SOCKET, SO_SNDBUF, 40000);
  SHOW(write(a, buffer, sizeof buffer));

  // A socket that is connected to another refuses this one.
  SHOW(connect(b, &there.any, there.size));
  SHOW(write(a, "x", 1));
  if (here.any.sa_family != AF_UNIX) SHOW(await(a, 0));
  SHOW(recv(a, buffer, 1, MSG_DONTWAIT));
}

static void passing(int type) {
  int pair[2], ends[2], received;
  struct ucred peer;
  SHOW(socketpair(AF_UNIX, type, 0, pair) + pipe(ends));
  SHOW(getsockopt(pair[0], SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) + (peer.pid == getpid()));
  union { struct cmsghdr header; char room[CMSG_SPACE(sizeof(int))]; } control = {{CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS}};
  struct msghdr header = {.msg_iov = &(struct iovec){buffer, 4}, 1, &control, sizeof control};
  memcpy(CMSG_DATA(&control.header), &ends[1], sizeof(int));
  SHOW(sendmsg(pair[0], &header, 0) + sendmsg(pair[0], &header, 0) + close(ends[1]));
  header.msg_iov->iov_len = 99;
  SHOW(recvmsg(pair[1], &header, MSG_CMSG_CLOEXEC));
  memcpy(&received, CMSG_DATA(&control.header), sizeof received);
  SHOW(header.msg_controllen * 100 + control.header.cmsg_len + fcntl(received, F_GETFD));
  SHOW(write(received, "x", 1) + close(received) + ready(ends[0]));
  header.msg_controllen = 0;
  SHOW(recvmsg(pair[1], &header, 0));
  SHOW(header.msg_flags * 100 + ready(ends[0]));
  close(pair[0]);
  SHOW(ready(pair[1]));
  SHOW(recv(pair[1], buffer, 1, MSG_DONTWAIT));
  for (int i = 0; i < 2; i++) SHOW(write(pair[1], "x", 1));
}

static long total;
static void *drain(void *socket) {
  static char bytes[70000];
  for (long count; (count = read(*(int *)socket, bytes, sizeof bytes)) > 0;) total += count;
  shutdown(*(int *)socket, SHUT_WR);
  return NULL;
}

// The end of the stream orders the count before its use.
static void blocking(void) {
  int pair[2];
  pthread_t thread;
  socketpair(AF_UNIX, SOCK_STREAM, 0, pair);
  pthread_create(&thread, NULL, drain, &pair[1]);
  for (int i = 0; i < 4; i++) SHOW(write(pair[0], buffer, sizeof buffer));
  SHOW(shutdown(pair[0], SHUT_WR) + read(pair[0], buffer, 1));
  SHOW(total);
  pthread_join(thread, NULL);
}

static void look_up(const char *host, const char *service, struct addrinfo hints) {
  struct addrinfo *list;
  hints.ai_flags |= AI_NUMERICHOST;
  int code = getaddrinfo(host, service, &hints, &list);
  printf("%s %s: %s\n", host ?: "-", service ?: "-", gai_strerror(code));
  for (struct addrinfo *entry = code ? NULL : list; entry; entry = entry->ai_next) {
    char name[64], port[8];
    getnameinfo(entry->ai_addr, entry->ai_addrlen, name, sizeof name, port, sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
    printf("  %d %d %d %d %s %s %s\n", entry->ai_flags, entry->ai_family, entry->ai_socktype, entry->ai_protocol, name, port,
           entry->ai_canonname ?: "-");
  }
  if (!code) freeaddrinfo(list);
}

static void names(void) {
  look_up("127.1", "8080", (struct addrinfo){AI_CANONNAME});
  look_up("::1", NULL, (struct addrinfo){.ai_protocol = IPPROTO_UDP});
  look_up(NULL, "8080", (struct addrinfo){AI_PASSIVE, AF_INET, SOCK_STREAM});
  look_up(NULL, "8080", (struct addrinfo){0, AF_INET6, SOCK_DGRAM});
  look_up("127.0.0.1", "", (struct addrinfo){AI_V4MAPPED, AF_INET6, SOCK_STREAM});
  look_up("127.0.0.1", NULL, (struct addrinfo){0, AF_INET6});
  look_up("localhost", NULL, (struct addrinfo){0});
  look_up("::1", "web", (struct addrinfo){AI_NUMERICSERV});
  look_up("::1", "1", (struct addrinfo){0, AF_UNIX});
  look_up("::1", "1", (struct addrinfo){0, 0, 99});
  look_up(NULL, NULL, (struct addrinfo){0});
  struct hostent *host = gethostbyname("127.0.0.9");
  printf("%s %s %d\n", host->h_name, inet_ntoa(*(struct in_addr *)host->h_addr), !host->h_addr_list[1] && !host->h_aliases[0]);
  const char *texts[] = {"1", "0x7f.1", "1.2.65535", "1.2.65536", "010.1.1.1 x", "1.2.3.4.", "1..2", "09", "256.1", ""};
  for (int i = 0; i < 10; i++) printf("%x\n", inet_addr(texts[i]));
}

static Address named(const char *path) {
  Address address = {.un = {AF_UNIX}, sizeof address.un};
  strcpy(address.un.sun_path, path);
  return address;
}

int main(void) {
  signal(SIGPIPE, SIG_IGN);
  streams(loopback(AF_INET));
  streams(named("stream"));
  tcp();
  datagrams(loopback(AF_INET), loopback(AF_INET));
  datagrams(named("here"), (Address){.un = {AF_UNIX}, sizeof(sa_family_t)});
  passing(SOCK_STREAM), passing(SOCK_DGRAM), passing(SOCK_SEQPACKET);
  blocking();
  names();
  struct stat status;
  SHOW(stat("here", &status) + S_ISSOCK(status.st_mode));
  SHOW(open("here", O_RDONLY));
#ifdef VERSION_6
  streams(loopback(AF_INET6));
  datagrams(loopback(AF_INET6), loopback(AF_INET6));
#endif
}
