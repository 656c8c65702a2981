import { expect, test } from 'bun:test'
import { total } from '../src/cart.js'

test('an empty cart costs nothing', () => {
  expect(total([])).toBe(0)
})

test('prices add up', () => {
  expect(total(['tea', 'mug'])).toBe(1650)
})
