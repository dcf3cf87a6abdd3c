import { createRequire } from 'node:module'
import { encodeDeployData, getAddress, toHex } from 'viem'
import { mainnet } from 'viem/chains'
import { namehash, packetToBytes } from 'viem/ens'

const { abi, bytecode } = createRequire(import.meta.url)('@ensdomains/resolver/build/contracts/PublicResolver.json')

/** Puts ENS's own PublicResolver on a chain, behind contracts/NameEntry.sol at the Universal Resolver's address. */
export async function deployEns(chain) {
  const entry = mainnet.contracts.ensUniversalResolver.address
  const standIn = await chain.deploy('NameEntry')
  await chain.rpc('anvil_setCode', [entry, await chain.publicClient.getCode(standIn)])
  const send = (transaction) => chain.send({ ...transaction, from: chain.deployer })
  const { contractAddress } = await send({ data: encodeDeployData({ abi, bytecode, args: [entry] }) })
  const resolver = getAddress(contractAddress)
  const point = (name, to) => send(chain.call(entry, standIn.abi, 'setResolver', [toHex(packetToBytes(name)), to]))
  return {
    async setAddress(name, address, coinType = 60) {
      await point(name, resolver)
      await send(chain.call(resolver, abi, 'setAddr', [namehash(name), BigInt(coinType), address]))
    },
    moveOffChain: (name) => point(name, entry),
  }
}
