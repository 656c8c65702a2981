import { expect, test } from '@playwright/test'
import { cartPage, checkoutPage, sharesState, releaseLocks } from '../src/shop.js'

test.describe('checkout', () => {
  if (sharesState) test.describe.configure({ mode: 'serial' })

  test.afterEach(({}, { title }) => {
    if (title === 'pays for an order') releaseLocks()
  })

  test('pays for an order', async ({ page }) => {
    await page.setContent(checkoutPage())
    await expect.soft(page.locator('#total')).toHaveText('16.50', { timeout: 1000 })
    await page.getByRole('button', { name: 'Pay' }).click()
    await expect(page.getByRole('button')).toHaveText('Paid')
  })

  test('empties the cart', async ({ page }) => {
    await page.setContent(cartPage([]))
    await expect(page.getByRole('listitem')).toHaveCount(0)
  })
})
