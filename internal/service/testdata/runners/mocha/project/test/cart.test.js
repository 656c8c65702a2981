import assert from 'node:assert/strict'
import { total } from '../src/cart.js'

describe('cart', () => {
  it('costs nothing when empty', () => assert.equal(total([]), 0))
  it('adds prices up', () => assert.equal(total(['tea', 'mug']), 1650))
})
