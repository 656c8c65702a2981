import assert from 'node:assert/strict'
import { discounted } from '../src/cart.js'
import { loadCoupons } from '../src/checkout.js'

describe('coupons', () => {
  before(() => loadCoupons())

  it('lower the total', () => assert.equal(discounted(1000, 10), 900))
})
