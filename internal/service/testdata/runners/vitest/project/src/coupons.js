import { mode } from './mode.js'

if (mode === 'load') throw new Error('coupon table has no default rate')

export function apply(total, percent) {
  if (mode === 'crashed-fork') process.kill(process.pid, 'SIGKILL')
  return total - (total * percent) / 100
}
