import { afterAll, describe, expect, test } from 'bun:test'
import { checkout, closeLedger } from '../src/checkout.js'

describe('checkout', () => {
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
