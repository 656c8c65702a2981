import { expect, test } from 'vitest'
import { apply } from '../src/coupons.js'

test('a coupon lowers the total', () => {
  expect(apply(1000, 10)).toBe(900)
})
