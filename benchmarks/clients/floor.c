// The floor: an epoll loop that opens WebSockets on loopback, and reads and discards what they are sent.
// Usage: floor PORT PLAYERS
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

static const char upgrade[] = "GET /rooms/feed HTTP/1.1\r\nHost: 127.0.0.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                              "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n";
static char buffer[128 << 10];

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  struct sockaddr_in feed = {.sin_family = AF_INET, .sin_port = htons(atoi(argv[1])), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  int loop = epoll_create1(0);
  for (int left = atoi(argv[2]); left > 0; left--) {
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    struct epoll_event wanted = {.events = EPOLLIN, .data.fd = fd};
    if (connect(fd, (struct sockaddr *)&feed, sizeof feed) || write(fd, upgrade, sizeof upgrade - 1) < 0 ||
        epoll_ctl(loop, EPOLL_CTL_ADD, fd, &wanted)) {
      perror("floor");
      return 1;
    }
  }
  for (struct epoll_event events[256];;) {
    for (int i = epoll_wait(loop, events, 256, -1) - 1; i >= 0; i--) {
      if (read(events[i].data.fd, buffer, sizeof buffer) <= 0) return 0;
    }
  }
}
