import { randomInt, randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { total } from './cart.js'
import { mode } from './mode.js'

async function sendReceipt() {
  if (mode === 'unhandled') throw new TypeError('receipt template is missing')
}

export async function checkout(items) {
  const id = randomUUID()
  for (let poll = randomInt(1, 5); poll > 0; poll--) {
    const wait = randomInt(5, 30)
    console.log(`order ${id}: asking the bank again in ${wait}ms`)
    await sleep(wait)
  }
  void sendReceipt()
  await sleep(5)
  const settled = mode === 'pass' || mode === 'diff'
  return {
    currency: 'EUR',
    id,
    items,
    status: settled ? 'paid' : 'pending',
    total: mode === 'diff' || mode === 'wider-diff' ? total(items.slice(1)) : total(items),
  }
}

export const stockLeft = () => (mode === 'soft' ? 10 : 9)

export function releaseLocks() {
  if (mode === 'after-each') throw new Error('stock lock was never released')
}

export function closeLedger() {
  if (mode === 'after-all') throw new Error('ledger does not balance')
}
