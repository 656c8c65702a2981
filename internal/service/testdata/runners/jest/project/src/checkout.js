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
    status: mode === 'pass' || mode === 'diff' ? 'paid' : 'pending',
    total: mode === 'diff' || mode === 'wider-diff' ? total(items.slice(1)) : total(items),
  }
}

export function releaseLocks() {
  if (mode === 'after-each') throw new Error('stock lock was never released')
}

export function closeLedger() {
  if (mode === 'after-all') throw new Error('ledger does not balance')
}
