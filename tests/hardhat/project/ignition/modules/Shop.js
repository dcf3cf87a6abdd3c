import { buildModule } from '@nomicfoundation/hardhat-ignition/modules'

export default buildModule('Shop', (m) => {
  const prices = m.library('Prices')
  const stock = m.contract('Stock')
  const shop = m.contract('Shop', [stock, 7n], { libraries: { Prices: prices } })
  m.call(stock, 'setSeller', [shop])
  return { stock, shop }
})
