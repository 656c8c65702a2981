import { expect, test } from 'bun:test'
import { apply } from '../src/coupons.js'

test('a coupon lowers the total', () => {
  expect(apply(1000, 10)).toBe(900)
})
