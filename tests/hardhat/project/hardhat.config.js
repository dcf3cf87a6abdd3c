import ignition from '@nomicfoundation/hardhat-ignition'
import { configVariable } from 'hardhat/config'

export default {
  plugins: [ignition],
  // With a compiler of its own, Hardhat downloads none.
  solidity: { version: '0.8.39', path: process.env.SOLC },
  networks: { countersign: { type: 'http', url: configVariable('COUNTERSIGN_URL') } },
}
