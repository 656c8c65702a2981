import { afterAll, afterEach, describe, expect, test } from 'vitest'
import { checkout, closeLedger, releaseLocks, stockLeft } from '../src/checkout.js'

describe('checkout', () => {
  afterEach(() => releaseLocks())
  afterAll(() => closeLedger())

  test('places an order', async () => {
    const order = await checkout(['tea', 'mug'])
    expect.soft(order).toEqual({
      currency: 'EUR',
      id: order.id,
      items: ['tea', 'mug'],
      status: 'paid',
      total: 1650,
    })
    expect.soft(stockLeft()).toBe(9)
  })
})
