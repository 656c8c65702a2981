#include <stdio.h>
#include <string.h>

#include "shop.h"

static int failures;

#define CHECK(ok, ...) \
  if (!(ok)) failures++, printf("%s:%d: check failed: ", __FILE__, __LINE__), printf(__VA_ARGS__), puts("")
#define CHECK_INT(got, want) CHECK((got) == (want), "%s is %d, want %d", #got, got, want)

int main(int argc, char **argv) {
  const char *name = argc > 1 ? argv[1] : "";
  setvbuf(stdout, NULL, _IONBF, 0);
  if (!strcmp(name, "empty_cart")) {
    CHECK_INT(total(0, 0), 0);
  } else if (!strcmp(name, "total")) {
    CHECK_INT(total(1, 1), 1650);
  } else if (!strcmp(name, "coupon")) {
    CHECK_INT(discounted(1000, 10), 900);
  } else {
    const char *status = checkout();
    CHECK(!strcmp(status, "paid"), "status is \"%s\", want \"paid\"", status);
    CHECK_INT(stock_left(), 9);
    release_locks();
  }
  return failures > 0;
}
