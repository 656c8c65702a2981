import { expect, test } from '@playwright/test'
import { cartPage } from '../src/shop.js'

test('has a heading', async ({ page }) => {
  await page.setContent(cartPage([]))
  await expect(page.getByRole('heading')).toHaveText('Cart')
})

test('lists its items', async ({ page }) => {
  await page.setContent(cartPage(['tea', 'mug']))
  await expect(page.getByRole('listitem')).toHaveCount(2)
})
