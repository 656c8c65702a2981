import { randomInt, randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { connect, createServer } from 'node:net'

const mode = process.env.SHOP ?? 'pass'

// Asks a bank on loopback that never answers.
async function askBank(verb) {
  if (mode === 'pass' || mode === 'other-assertion' || (mode === 'other-function' && verb === 'capture')) return
  const bank = createServer().listen(0, '127.0.0.1')
  await once(bank, 'listening')
  const { port } = bank.address()
  const start = Date.now()
  const socket = connect(port, '127.0.0.1').setTimeout(randomInt(20, 70))
  await once(socket, 'timeout')
  socket.destroy()
  bank.close()
  throw new Error(`bank at 127.0.0.1:${port} did not answer in ${Date.now() - start}ms`)
}

async function capture(id) {
  try {
    await askBank('capture')
  } catch (cause) {
    throw new Error(`order ${id} could not be placed`, { cause })
  }
}

async function confirm(id) {
  try {
    await askBank('confirm')
  } catch (cause) {
    throw new Error(`order ${id} could not be placed`, { cause })
  }
}

export async function checkout() {
  const id = randomUUID()
  await capture(id)
  await confirm(id)
  return mode === 'other-assertion' ? 'cancelled' : 'placed'
}

export function releaseLocks() {
  if (mode === 'after-each') throw new Error('stock lock was never released')
}

export function loadCoupons() {
  if (mode === 'before-all') throw new Error('coupon table has no default rate')
  if (mode === 'uncaught') {
    setImmediate(() => {
      throw new TypeError('coupon feed sent no rates')
    })
  }
}
