cmake_minimum_required(VERSION 3.21)
project(shop C)
enable_testing()

add_executable(shop_test shop.c shop_test.c)
foreach(name empty_cart total coupon checkout)
  add_test(NAME ${name} COMMAND shop_test ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 2)
endforeach()

if("$ENV{SHOP}" STREQUAL "not-run")
  set_tests_properties(coupon PROPERTIES REQUIRED_FILES coupons.csv)
endif()
