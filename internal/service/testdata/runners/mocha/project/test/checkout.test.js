import assert from 'node:assert/strict'
import { checkout, releaseLocks } from '../src/checkout.js'

describe('checkout', () => {
  afterEach(() => releaseLocks())

  it('places an order', async () => {
    assert.equal(await checkout(), 'placed')
  })
})
