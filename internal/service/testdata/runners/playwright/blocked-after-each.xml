<testsuites id="" name="" tests="4" failures="0" skipped="0" errors="1" time="8.183642">
<testsuite name="cart.spec.js" timestamp="2026-12-30T06:29:45.063Z" hostname="" tests="2" failures="0" skipped="0" time="1.293" errors="0">
<testcase name="has a heading" classname="cart.spec.js" time="0.819">
</testcase>
<testcase name="lists its items" classname="cart.spec.js" time="0.474">
</testcase>
</testsuite>
<testsuite name="checkout.spec.js" timestamp="2026-12-30T06:29:45.063Z" hostname="" tests="2" failures="0" skipped="0" time="3.701" errors="1">
<testcase name="checkout › pays for an order" classname="checkout.spec.js" time="2.652">
<system-out>
<![CDATA[order 758ec531-8a56-4c8e-84f8-86251b8c8003: quote took 329ms

[[ATTACHMENT|../shop/test-results/checkout-checkout-pays-for-an-order/error-context.md]]
]]>
</system-out>
<error message="locator.click: Timeout 2000ms exceeded." type="TimeoutError">
<![CDATA[  checkout.spec.js:11:3 › checkout › pays for an order ─────────────────────────────────────────────

    TimeoutError: locator.click: Timeout 2000ms exceeded.
    Call log:
      - waiting for getByRole('button', { name: 'Pay' })
        - locator resolved to <button onclick="this.textContent = 'Paid'" data-order="758ec531-8a56-4c8e-84f8-86251b8c8003">Pay</button>
      - attempting click action
        2 × waiting for element to be visible, enabled and stable
          - element is visible, enabled and stable
          - scrolling into view if needed
          - done scrolling
          - <div class="spinner"></div> intercepts pointer events
        - retrying click action
        - waiting 20ms
        2 × waiting for element to be visible, enabled and stable
          - element is visible, enabled and stable
          - scrolling into view if needed
          - done scrolling
          - <div class="spinner"></div> intercepts pointer events
        - retrying click action
          - waiting 100ms
        3 × waiting for element to be visible, enabled and stable
          - element is visible, enabled and stable
          - scrolling into view if needed
          - done scrolling
          - <div class="spinner"></div> intercepts pointer events
        - retrying click action
          - waiting 500ms


      12 |     await page.setContent(checkoutPage())
      13 |     await expect.soft(page.locator('#total')).toHaveText('16.50', { timeout: 1000 })
    > 14 |     await page.getByRole('button', { name: 'Pay' }).click()
         |                                                     ^
      15 |     await expect(page.getByRole('button')).toHaveText('Paid')
      16 |   })
      17 |
        at /ci/shop/tests/checkout.spec.js:14:53

    Error: stock lock was never released

       at ../src/shop.js:21

      19 |
      20 | export function releaseLocks() {
    > 21 |   if (mode === 'after-each') throw new Error('stock lock was never released')
         |                                    ^
      22 | }
      23 |
      24 | export function closeLedger() {
        at releaseLocks (/ci/shop/src/shop.js:21:36)
        at /ci/shop/tests/checkout.spec.js:8:40

    Error Context: ../test-results/checkout-checkout-pays-for-an-order/error-context.md
]]>
</error>
</testcase>
<testcase name="checkout › empties the cart" classname="checkout.spec.js" time="1.049">
</testcase>
</testsuite>
</testsuites>