import { afterAll, afterEach, describe, expect, test } from '@jest/globals'
import { checkout, closeLedger, releaseLocks } from '../src/checkout.js'

describe('checkout', () => {
  afterEach(() => releaseLocks())
  afterAll(() => closeLedger())

  test('places an order', async () => {
    const order = await checkout(['tea', 'mug'])
    expect(order).toEqual({
      currency: 'EUR',
      id: order.id,
      items: ['tea', 'mug'],
      status: 'paid',
      total: 1650,
    })
  }, 1000)
})
