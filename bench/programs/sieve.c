/* A tiny module, where starting the process is most of the cost. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int limit = 10000 * (argc > 1 ? atoi(argv[1]) : 1), primes = 0;
  char *composite = calloc(limit, 1);
  for (int n = 2; n < limit; n++) {
    if (composite[n]) continue;
    primes++;
    for (int multiple = 2 * n; multiple < limit; multiple += n) composite[multiple] = 1;
  }
  printf("%d\n", primes);
  return 0;
}
