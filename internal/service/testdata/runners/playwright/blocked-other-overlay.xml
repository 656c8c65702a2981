<testsuites id="" name="" tests="4" failures="0" skipped="0" errors="1" time="8.661991">
<testsuite name="cart.spec.js" timestamp="2026-12-30T06:29:24.028Z" hostname="" tests="2" failures="0" skipped="0" time="1.635" errors="0">
<testcase name="has a heading" classname="cart.spec.js" time="1.029">
</testcase>
<testcase name="lists its items" classname="cart.spec.js" time="0.606">
</testcase>
</testsuite>
<testsuite name="checkout.spec.js" timestamp="2026-12-30T06:29:24.028Z" hostname="" tests="2" failures="0" skipped="0" time="3.35" errors="1">
<testcase name="checkout › pays for an order" classname="checkout.spec.js" time="2.543">
<system-out>
<![CDATA[order 70fffe3b-723e-47ad-bd91-16defff8d1db: quote took 131ms
order 70fffe3b-723e-47ad-bd91-16defff8d1db: quote took 148ms
order 70fffe3b-723e-47ad-bd91-16defff8d1db: quote took 91ms

[[ATTACHMENT|../shop/test-results/checkout-checkout-pays-for-an-order/error-context.md]]
]]>
</system-out>
<error message="locator.click: Timeout 2000ms exceeded." type="TimeoutError">
<![CDATA[  checkout.spec.js:11:3 › checkout › pays for an order ─────────────────────────────────────────────

    TimeoutError: locator.click: Timeout 2000ms exceeded.
    Call log:
      - waiting for getByRole('button', { name: 'Pay' })
        - locator resolved to <button onclick="this.textContent = 'Paid'" data-order="70fffe3b-723e-47ad-bd91-16defff8d1db">Pay</button>
      - attempting click action
        2 × waiting for element to be visible, enabled and stable
          - element is visible, enabled and stable
          - scrolling into view if needed
          - done scrolling
          - <div class="cookie-wall"></div> intercepts pointer events
        - retrying click action
        - waiting 20ms
        2 × waiting for element to be visible, enabled and stable
          - element is visible, enabled and stable
          - scrolling into view if needed
          - done scrolling
          - <div class="cookie-wall"></div> intercepts pointer events
        - retrying click action
          - waiting 100ms
        3 × waiting for element to be visible, enabled and stable
          - element is visible, enabled and stable
          - scrolling into view if needed
          - done scrolling
          - <div class="cookie-wall"></div> intercepts pointer events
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
<testcase name="checkout › empties the cart" classname="checkout.spec.js" time="0.807">
</testcase>
</testsuite>
</testsuites>