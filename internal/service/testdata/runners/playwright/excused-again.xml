<testsuites id="" name="" tests="4" failures="0" skipped="0" errors="1" time="7.071397999999999">
<testsuite name="cart.spec.js" timestamp="2026-12-30T06:28:56.566Z" hostname="" tests="2" failures="0" skipped="0" time="1.249" errors="0">
<testcase name="has a heading" classname="cart.spec.js" time="0.747">
</testcase>
<testcase name="lists its items" classname="cart.spec.js" time="0.502">
</testcase>
</testsuite>
<testsuite name="checkout.spec.js" timestamp="2026-12-30T06:28:56.566Z" hostname="" tests="2" failures="0" skipped="0" time="3.092" errors="1">
<testcase name="checkout › pays for an order" classname="checkout.spec.js" time="2.54">
<system-out>
<![CDATA[order 82053851-b8e6-461b-adf8-96630f9a04bd: quote took 72ms
order 82053851-b8e6-461b-adf8-96630f9a04bd: quote took 375ms

[[ATTACHMENT|../shop/test-results/checkout-checkout-pays-for-an-order/error-context.md]]
]]>
</system-out>
<error message="locator.click: Timeout 2000ms exceeded." type="TimeoutError">
<![CDATA[  checkout.spec.js:11:3 › checkout › pays for an order ─────────────────────────────────────────────

    TimeoutError: locator.click: Timeout 2000ms exceeded.
    Call log:
      - waiting for getByRole('button', { name: 'Pay' })
        - locator resolved to <button onclick="this.textContent = 'Paid'" data-order="82053851-b8e6-461b-adf8-96630f9a04bd">Pay</button>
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
        4 × waiting for element to be visible, enabled and stable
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

    Error Context: ../test-results/checkout-checkout-pays-for-an-order/error-context.md
]]>
</error>
</testcase>
<testcase name="checkout › empties the cart" classname="checkout.spec.js" time="0.552">
</testcase>
</testsuite>
</testsuites>