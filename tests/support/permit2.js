import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { maxUint256 } from 'viem'

const require = createRequire(import.meta.url)
const shipped = (path) => require.resolve(`@uniswap/v4-periphery/${path}`)

const address = '0x000000000022D473030F116dDEE9F6B43aC78BA3'
const abi = ['IAllowanceTransfer.sol/IAllowanceTransfer.default', 'ISignatureTransfer.sol/ISignatureTransfer'].flatMap(
  (name) => require(shipped(`foundry-out/${name}.json`)).abi,
)

/** The prebuilt code holds a wrong domain separator for chain 31337, and computes the right one on any other. */
export const permit2ChainOptions = { chainId: 1337 }

/** Puts Uniswap's own build of Permit2 at its address, and lets it spend account 0's USDC and DAI. */
export async function installPermit2(chain) {
  const [, code] = /hex"(\w+)"/.exec(readFileSync(shipped('lib/permit2/test/utils/DeployPermit2.sol'), 'utf8'))
  await chain.rpc('anvil_setCode', [address, `0x${code}`])
  for (const token of [chain.addresses.usdc, chain.addresses.dai]) {
    await chain.send(chain.approve({ token, spender: address, amount: maxUint256 }))
  }
  return {
    address,
    domain: { name: 'Permit2', chainId: chain.id, verifyingContract: address },
    call: (name, args, from = chain.accounts[0]) => ({ ...chain.call(address, abi, name, args), from }),
    /** `[amount, expiration, nonce]` */
    allowance: (token, spender) =>
      chain.publicClient.readContract({
        address,
        abi,
        functionName: 'allowance',
        args: [chain.accounts[0], token, spender],
      }),
  }
}
