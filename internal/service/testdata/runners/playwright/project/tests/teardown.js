import { closeLedger } from '../src/shop.js'

export default function teardown() {
  closeLedger()
}
