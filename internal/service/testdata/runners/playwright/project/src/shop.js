import { randomInt, randomUUID } from 'node:crypto'

const mode = process.env.SHOP ?? 'pass'

export const cartPage = (items) => `<h1>Cart</h1><ul>${items.map((item) => `<li>${item}</li>`).join('')}</ul>`

// The usual flake: a spinner still covers the button.
export function checkoutPage() {
  const order = randomUUID()
  for (let n = randomInt(1, 4); n > 0; n--) console.log(`order ${order}: quote took ${randomInt(20, 400)}ms`)
  const covered = mode !== 'pass' && mode !== 'call-log'
  const cover = mode === 'other-overlay' ? 'cookie-wall' : 'spinner'
  return `
    <style>div { position: fixed; inset: 0 }</style>
    <p id="total">${mode === 'soft' ? '12.00' : '16.50'}</p>
    <button data-order="${order}" ${mode === 'call-log' ? 'disabled' : ''} onclick="this.textContent = 'Paid'">Pay</button>
    ${covered ? `<div class="${cover}"></div>` : ''}`
}

export function releaseLocks() {
  if (mode === 'after-each') throw new Error('stock lock was never released')
}

export function closeLedger() {
  if (mode === 'global-teardown') throw new Error('ledger does not balance')
}

export const sharesState = mode === 'serial-skipped'
