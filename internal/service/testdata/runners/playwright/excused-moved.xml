<testsuites id="" name="" tests="4" failures="0" skipped="0" errors="1" time="7.724209">
<testsuite name="cart.spec.js" timestamp="2026-12-30T06:29:05.504Z" hostname="" tests="2" failures="0" skipped="0" time="1.236" errors="0">
<testcase name="has a heading" classname="cart.spec.js" time="0.7">
</testcase>
<testcase name="lists its items" classname="cart.spec.js" time="0.536">
</testcase>
</testsuite>
<testsuite name="checkout.spec.js" timestamp="2026-12-30T06:29:05.504Z" hostname="" tests="2" failures="0" skipped="0" time="3.282" errors="1">
<testcase name="checkout › pays for an order" classname="checkout.spec.js" time="2.548">
<system-out>
<![CDATA[order 12e76e6f-e40b-4b71-b10f-b8955d293870: quote took 355ms

[[ATTACHMENT|../shop/test-results/checkout-checkout-pays-for-an-order/error-context.md]]
]]>
</system-out>
<error message="locator.click: Timeout 2000ms exceeded." type="TimeoutError">
<![CDATA[  checkout.spec.js:19:3 › checkout › pays for an order ─────────────────────────────────────────────

    TimeoutError: locator.click: Timeout 2000ms exceeded.
    Call log:
      - waiting for getByRole('button', { name: 'Pay' })
        - locator resolved to <button onclick="this.textContent = 'Paid'" data-order="12e76e6f-e40b-4b71-b10f-b8955d293870">Pay</button>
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
        - waiting for element to be visible, enabled and stable


      20 |     await page.setContent(checkoutPage())
      21 |     await expect.soft(page.locator('#total')).toHaveText('16.50', { timeout: 1000 })
    > 22 |     await page.getByRole('button', { name: 'Pay' }).click()
         |                                                     ^
      23 |     await expect(page.getByRole('button')).toHaveText('Paid')
      24 |   })
      25 |
        at /ci/shop/tests/checkout.spec.js:22:53

    Error Context: ../test-results/checkout-checkout-pays-for-an-order/error-context.md
]]>
</error>
</testcase>
<testcase name="checkout › empties the cart" classname="checkout.spec.js" time="0.734">
</testcase>
</testsuite>
</testsuites>