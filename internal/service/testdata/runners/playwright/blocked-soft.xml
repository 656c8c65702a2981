<testsuites id="" name="" tests="4" failures="1" skipped="0" errors="0" time="9.097313999999999">
<testsuite name="cart.spec.js" timestamp="2026-12-30T06:29:34.322Z" hostname="" tests="2" failures="0" skipped="0" time="1.311" errors="0">
<testcase name="has a heading" classname="cart.spec.js" time="0.788">
</testcase>
<testcase name="lists its items" classname="cart.spec.js" time="0.523">
</testcase>
</testsuite>
<testsuite name="checkout.spec.js" timestamp="2026-12-30T06:29:34.322Z" hostname="" tests="2" failures="1" skipped="0" time="4.378" errors="0">
<testcase name="checkout › pays for an order" classname="checkout.spec.js" time="3.467">
<system-out>
<![CDATA[order 8ca9b82c-6a9e-4a8a-aa1d-9a33cf94b87f: quote took 136ms
order 8ca9b82c-6a9e-4a8a-aa1d-9a33cf94b87f: quote took 309ms
order 8ca9b82c-6a9e-4a8a-aa1d-9a33cf94b87f: quote took 374ms

[[ATTACHMENT|../shop/test-results/checkout-checkout-pays-for-an-order/error-context.md]]
]]>
</system-out>
<failure message="expect(locator).toHaveText(expected) failed" type="expect.toHaveText">
<![CDATA[  checkout.spec.js:11:3 › checkout › pays for an order ─────────────────────────────────────────────

    Error: expect(locator).toHaveText(expected) failed

    Locator:  locator('#total')
    Expected: "16.50"
    Received: "12.00"
    Timeout:  1000ms

    Call log:
      - Expect "soft toHaveText" locator('#total') with timeout 1000ms
      - waiting for locator('#total')
        11 × locator resolved to <p id="total">12.00</p>
           - unexpected value "12.00"


      11 |   test('pays for an order', async ({ page }) => {
      12 |     await page.setContent(checkoutPage())
    > 13 |     await expect.soft(page.locator('#total')).toHaveText('16.50', { timeout: 1000 })
         |                                               ^
      14 |     await page.getByRole('button', { name: 'Pay' }).click()
      15 |     await expect(page.getByRole('button')).toHaveText('Paid')
      16 |   })
        at /ci/shop/tests/checkout.spec.js:13:47

    TimeoutError: locator.click: Timeout 2000ms exceeded.
    Call log:
      - waiting for getByRole('button', { name: 'Pay' })
        - locator resolved to <button onclick="this.textContent = 'Paid'" data-order="8ca9b82c-6a9e-4a8a-aa1d-9a33cf94b87f">Pay</button>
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
</failure>
</testcase>
<testcase name="checkout › empties the cart" classname="checkout.spec.js" time="0.911">
</testcase>
</testsuite>
</testsuites>