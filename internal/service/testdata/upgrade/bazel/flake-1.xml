<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="shop/sync_test" tests="1" failures="0" errors="1">
    <testcase name="shop/sync_test" status="run" duration="1" time="1"><error message="exited with error code 1"></error></testcase>
    <system-out>
Generated test.log (if the file is not UTF-8, then this may be unreadable):
<![CDATA[exec ${PAGER:-/usr/bin/less} "$0" || exit 1
Executing tests from //shop:sync_test
-----------------------------------------------------------------------------
syncing batch-k2 to localhost:40121
connection reset by peer
]]>
    </system-out>
  </testsuite>
</testsuites>
