import { randomInt, randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { total } from './cart.js'
import { mode } from './mode.js'

// The usual flake: the bank has not settled the payment yet.
export async function checkout(items) {
  const id = randomUUID()
  for (let poll = randomInt(1, 5); poll > 0; poll--) {
    const wait = randomInt(5, 30)
    console.log(`order ${id}: asking the bank again in ${wait}ms`)
    await sleep(wait)
  }
  if (mode === 'thrown') throw new TypeError('card token is not a string')
  if (mode === 'timeout') await sleep(1500)
  return {
    currency: 'EUR',
    id,
    items,
    status: mode === 'pass' ? 'paid' : 'pending',
    total: total(items),
  }
}

export function closeLedger() {
  if (mode === 'after-all') throw new Error('ledger does not balance')
}
