#include "shop.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int mode(const char *name) {
  const char *shop = getenv("SHOP");
  return strcmp(shop ? shop : "pass", name) == 0;
}

int total(int teas, int mugs) { return teas * 450 + mugs * 1200; }

int discounted(int amount, int percent) { return amount - amount * percent / 100; }

/* The usual flake: the bank has not settled the payment yet. */
const char *checkout(void) {
  srand(getpid());
  for (int polls = 1 + rand() % 4; polls > 0; polls--) {
    int wait = 5 + rand() % 25;
    printf("[%d] asking the bank again in %dms\n", getpid(), wait);
    usleep(wait * 1000);
  }
  if (mode("other-value")) return "declined";
  return mode("pass") || mode("other-assertion") ? "paid" : "pending";
}

int stock_left(void) { return mode("other-assertion") || mode("second-assertion") ? 10 : 9; }

void release_locks(void) {
  if (mode("segfault")) raise(SIGSEGV);
  if (mode("timeout")) sleep(60);
}
