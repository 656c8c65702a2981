<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="nextest-run" tests="4" failures="1" errors="0" uuid="457d2339-d8d4-4fda-b553-219726049f9e" timestamp="2026-12-30T06:33:52.828+00:00" time="0.182">
    <testsuite name="shop::shop" tests="4" disabled="0" errors="0" failures="1">
        <testcase name="empty_cart_costs_nothing" classname="shop::shop" timestamp="2026-12-30T06:33:52.828+00:00" time="0.005">
        </testcase>
        <testcase name="coupon_lowers_the_total" classname="shop::shop" timestamp="2026-12-30T06:33:52.828+00:00" time="0.008">
        </testcase>
        <testcase name="prices_add_up" classname="shop::shop" timestamp="2026-12-30T06:33:52.836+00:00" time="0.007">
        </testcase>
        <testcase name="places_an_order" classname="shop::shop" timestamp="2026-12-30T06:33:52.834+00:00" time="0.174">
            <failure message="2 errors occurred executing test" type="test abort">2 errors occurred executing test:
* process aborted with signal 6 (SIGABRT)
* thread &apos;places_an_order&apos; (2369) panicked at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/panicking.rs:233:5:
  panic in a destructor during cleanup
  thread caused non-unwinding panic. aborting.
</failure>
            <system-out>
running 1 test
</system-out>
            <system-err>capture: waiting for a connection, 8 in use
capture: waiting for a connection, 15 in use
capture: waiting for a connection, 13 in use
capture: waiting for a connection, 11 in use

thread &apos;places_an_order&apos; (2369) panicked at src/lib.rs:62:9:
order could not be placed

Caused by:
    bank at 127.0.0.1:41239 did not answer in 39.197399ms
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace

thread &apos;places_an_order&apos; (2369) panicked at src/lib.rs:50:9:
stock lock was never released
stack backtrace:
   0:     0x5606cb235d7a - std[e28293b1aa0f68bd]::backtrace_rs::backtrace::libunwind::trace
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/std/src/../../backtrace/src/backtrace/libunwind.rs:117:9
   1:     0x5606cb235d7a - std[e28293b1aa0f68bd]::backtrace_rs::backtrace::trace_unsynchronized::&lt;std[e28293b1aa0f68bd]::sys::backtrace::_print_fmt::{closure#1}&gt;
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/std/src/../../backtrace/src/backtrace/mod.rs:66:14
   2:     0x5606cb235d7a - std[e28293b1aa0f68bd]::sys::backtrace::_print_fmt
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/std/src/sys/backtrace.rs:74:9
   3:     0x5606cb235d7a - &lt;&lt;std[e28293b1aa0f68bd]::sys::backtrace::BacktraceLock&gt;::print::DisplayBacktrace as core[c1f1a4ba060b9bfa]::fmt::Display&gt;::fmt
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/std/src/sys/backtrace.rs:44:26
   4:     0x5606cb24a80a - &lt;core[c1f1a4ba060b9bfa]::fmt::rt::Argument&gt;::fmt
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/fmt/rt.rs:152:76
   5:     0x5606cb24a80a - core[c1f1a4ba060b9bfa]::fmt::write
   6:     0x5606cb23b482 - std[e28293b1aa0f68bd]::io::default_write_fmt::&lt;std[e28293b1aa0f68bd]::sys::stdio::unix::Stderr&gt;
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/std/src/io/mod.rs:639:11
   7:     0x5606cb23b482 - &lt;std[e28293b1aa0f68bd]::sys::stdio::unix::Stderr as std[e28293b1aa0f68bd]::io::Write&gt;::write_fmt
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/std/src/io/mod.rs:1994:13
   8:     0x5606cb21453f - &lt;std[e28293b1aa0f68bd]::sys::backtrace::BacktraceLock&gt;::print
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/std/src/sys/backtrace.rs:47:9
   9:     0x5606cb21453f - std[e28293b1aa0f68bd]::panicking::default_hook::{closure#0}
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/std/src/panicking.rs:292:27
  10:     0x5606cb22dc81 - std[e28293b1aa0f68bd]::panicking::default_hook
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/std/src/panicking.rs:319:9
  11:     0x5606cb22de3b - std[e28293b1aa0f68bd]::panicking::panic_with_hook
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/std/src/panicking.rs:825:13
  12:     0x5606cb21462a - std[e28293b1aa0f68bd]::panicking::panic_handler::{closure#0}
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/std/src/panicking.rs:691:13
  13:     0x5606cb20bee9 - std[e28293b1aa0f68bd]::sys::backtrace::__rust_end_short_backtrace::&lt;std[e28293b1aa0f68bd]::panicking::panic_handler::{closure#0}, !&gt;
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/std/src/sys/backtrace.rs:182:18
  14:     0x5606cb2154cd - __rustc[b7974e8690430dd9]::rust_begin_unwind
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/std/src/panicking.rs:689:5
  15:     0x5606cb24b05c - core[c1f1a4ba060b9bfa]::panicking::panic_fmt
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/panicking.rs:80:14
  16:     0x5606cb1b5c65 - &lt;shop::StockLock as core::ops::drop::Drop&gt;::drop::h95316326f15a4cc1
                               at /ci/shop/src/lib.rs:50:9
  17:     0x5606cb1b562b - core::ptr::drop_in_place&lt;shop::StockLock&gt;::h6d63138ea86bb0a7
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/ptr/mod.rs:805:1
  18:     0x5606cb1bc1ed - shop::checkout::h5cc791b3a43a2ce7
                               at /ci/shop/src/lib.rs:67:1
  19:     0x5606cb1b4baa - shop::places_an_order::hccee1e06fcffbcc6
                               at /ci/shop/tests/shop.rs:18:16
  20:     0x5606cb1b4837 - shop::places_an_order::{{closure}}::h8cdfcaa3972bfb44
                               at /ci/shop/tests/shop.rs:17:21
  21:     0x5606cb1b49c6 - core::ops::function::FnOnce::call_once::ha0cad8e7a7fd6838
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/ops/function.rs:250:5
  22:     0x5606cb1be92b - &lt;fn() -&gt; core[c1f1a4ba060b9bfa]::result::Result&lt;(), alloc[fdfd2bd8633a6659]::string::String&gt; as core[c1f1a4ba060b9bfa]::ops::function::FnOnce&lt;()&gt;&gt;::call_once
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/ops/function.rs:250:5
  23:     0x5606cb1be92b - test[273d7611820c9051]::__rust_begin_short_backtrace::&lt;core[c1f1a4ba060b9bfa]::result::Result&lt;(), alloc[fdfd2bd8633a6659]::string::String&gt;, fn() -&gt; core[c1f1a4ba060b9bfa]::result::Result&lt;(), alloc[fdfd2bd8633a6659]::string::String&gt;&gt;
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/test/src/lib.rs:663:18
  24:     0x5606cb1cb31b - test[273d7611820c9051]::run_test_in_process::{closure#0}
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/test/src/lib.rs:686:74
  25:     0x5606cb1cb31b - &lt;core[c1f1a4ba060b9bfa]::panic::unwind_safe::AssertUnwindSafe&lt;test[273d7611820c9051]::run_test_in_process::{closure#0}&gt; as core[c1f1a4ba060b9bfa]::ops::function::FnOnce&lt;()&gt;&gt;::call_once
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/panic/unwind_safe.rs:274:9
  26:     0x5606cb1cb31b - std[e28293b1aa0f68bd]::panicking::catch_unwind::do_call::&lt;core[c1f1a4ba060b9bfa]::panic::unwind_safe::AssertUnwindSafe&lt;test[273d7611820c9051]::run_test_in_process::{closure#0}&gt;, core[c1f1a4ba060b9bfa]::result::Result&lt;(), alloc[fdfd2bd8633a6659]::string::String&gt;&gt;
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/std/src/panicking.rs:581:40
  27:     0x5606cb1cb31b - std[e28293b1aa0f68bd]::panicking::catch_unwind::&lt;core[c1f1a4ba060b9bfa]::result::Result&lt;(), alloc[fdfd2bd8633a6659]::string::String&gt;, core[c1f1a4ba060b9bfa]::panic::unwind_safe::AssertUnwindSafe&lt;test[273d7611820c9051]::run_test_in_process::{closure#0}&gt;&gt;
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/std/src/panicking.rs:544:19
  28:     0x5606cb1cb31b - std[e28293b1aa0f68bd]::panic::catch_unwind::&lt;core[c1f1a4ba060b9bfa]::panic::unwind_safe::AssertUnwindSafe&lt;test[273d7611820c9051]::run_test_in_process::{closure#0}&gt;, core[c1f1a4ba060b9bfa]::result::Result&lt;(), alloc[fdfd2bd8633a6659]::string::String&gt;&gt;
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/std/src/panic.rs:359:14
  29:     0x5606cb1cb31b - test[273d7611820c9051]::run_test_in_process
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/test/src/lib.rs:686:27
  30:     0x5606cb1cb31b - test[273d7611820c9051]::run_test::{closure#0}
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/test/src/lib.rs:607:43
  31:     0x5606cb1c6a34 - test[273d7611820c9051]::run_test::{closure#1}
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/test/src/lib.rs:637:41
  32:     0x5606cb1c6a34 - std[e28293b1aa0f68bd]::sys::backtrace::__rust_begin_short_backtrace::&lt;test[273d7611820c9051]::run_test::{closure#1}, ()&gt;
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/std/src/sys/backtrace.rs:166:18
  33:     0x5606cb1cdf22 - std[e28293b1aa0f68bd]::thread::lifecycle::spawn_unchecked::&lt;test[273d7611820c9051]::run_test::{closure#1}, ()&gt;::{closure#1}::{closure#0}
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/std/src/thread/lifecycle.rs:91:13
  34:     0x5606cb1cdf22 - &lt;core[c1f1a4ba060b9bfa]::panic::unwind_safe::AssertUnwindSafe&lt;std[e28293b1aa0f68bd]::thread::lifecycle::spawn_unchecked&lt;test[273d7611820c9051]::run_test::{closure#1}, ()&gt;::{closure#1}::{closure#0}&gt; as core[c1f1a4ba060b9bfa]::ops::function::FnOnce&lt;()&gt;&gt;::call_once
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/panic/unwind_safe.rs:274:9
  35:     0x5606cb1cdf22 - std[e28293b1aa0f68bd]::panicking::catch_unwind::do_call::&lt;core[c1f1a4ba060b9bfa]::panic::unwind_safe::AssertUnwindSafe&lt;std[e28293b1aa0f68bd]::thread::lifecycle::spawn_unchecked&lt;test[273d7611820c9051]::run_test::{closure#1}, ()&gt;::{closure#1}::{closure#0}&gt;, ()&gt;
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/std/src/panicking.rs:581:40
  36:     0x5606cb1cdf22 - std[e28293b1aa0f68bd]::panicking::catch_unwind::&lt;(), core[c1f1a4ba060b9bfa]::panic::unwind_safe::AssertUnwindSafe&lt;std[e28293b1aa0f68bd]::thread::lifecycle::spawn_unchecked&lt;test[273d7611820c9051]::run_test::{closure#1}, ()&gt;::{closure#1}::{closure#0}&gt;&gt;
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/std/src/panicking.rs:544:19
  37:     0x5606cb1cdf22 - std[e28293b1aa0f68bd]::panic::catch_unwind::&lt;core[c1f1a4ba060b9bfa]::panic::unwind_safe::AssertUnwindSafe&lt;std[e28293b1aa0f68bd]::thread::lifecycle::spawn_unchecked&lt;test[273d7611820c9051]::run_test::{closure#1}, ()&gt;::{closure#1}::{closure#0}&gt;, ()&gt;
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/std/src/panic.rs:359:14
  38:     0x5606cb1cdf22 - std[e28293b1aa0f68bd]::thread::lifecycle::spawn_unchecked::&lt;test[273d7611820c9051]::run_test::{closure#1}, ()&gt;::{closure#1}
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/std/src/thread/lifecycle.rs:89:26
  39:     0x5606cb1cdf22 - &lt;std[e28293b1aa0f68bd]::thread::lifecycle::spawn_unchecked&lt;test[273d7611820c9051]::run_test::{closure#1}, ()&gt;::{closure#1} as core[c1f1a4ba060b9bfa]::ops::function::FnOnce&lt;()&gt;&gt;::call_once::{shim:vtable#0}
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/ops/function.rs:250:5
  40:     0x5606cb2353bf - &lt;alloc[fdfd2bd8633a6659]::boxed::Box&lt;dyn core[c1f1a4ba060b9bfa]::ops::function::FnOnce&lt;(), Output = ()&gt; + core[c1f1a4ba060b9bfa]::marker::Send&gt; as core[c1f1a4ba060b9bfa]::ops::function::FnOnce&lt;()&gt;&gt;::call_once
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/alloc/src/boxed.rs:2240:9
  41:     0x5606cb2353bf - &lt;std[e28293b1aa0f68bd]::sys::thread::unix::Thread&gt;::new::thread_start
                               at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/std/src/sys/thread/unix.rs:118:17
  42:     0x7feabf4721f5 - start_thread
                               at ./nptl/pthread_create.c:442:8
  43:     0x7feabf4f28ec - clone3
                               at ./misc/../sysdeps/unix/sysv/linux/x86_64/clone3.S:81:0
  44:                0x0 - &lt;unknown&gt;

thread &apos;places_an_order&apos; (2369) panicked at /rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/core/src/panicking.rs:233:5:
panic in a destructor during cleanup
thread caused non-unwinding panic. aborting.
</system-err>
        </testcase>
    </testsuite>
</testsuites>
