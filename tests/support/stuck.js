import { hostedWallet } from './hosted.js'
import { startPublicRpc } from './public-rpc.js'

/** Lets a wallet's time pass in steps, and waits after each until the wallet has finished any look that was due. */
export async function passTime(wallet, seconds, step = 1) {
  const { machine } = wallet
  for (let passed = 0; passed < seconds; passed += step) {
    wallet.moveClock(step)
    // A look is a chain of database reads and requests, with no more than a few turns of the event loop between them.
    for (let quiet = 0; quiet < 40; quiet = machine.fetching > 0 ? 0 : quiet + 1) await new Promise(setImmediate)
  }
}

/** The calls that two RPCs get, together, while a payment waits in their pools for this long by the wallet's clock. */
export async function callsWhileStuck(chain, seconds, step) {
  await chain.setAutomine(false)
  await chain.mine()
  const rpcs = [await startPublicRpc(chain), await startPublicRpc(chain)]
  const wallet = await hostedWallet(
    chain,
    rpcs.map(({ publicUrl }) => publicUrl),
  )
  const sending = wallet.dapp.send(chain.pay())
  await wallet.approve(await wallet.nextCard())
  await sending
  for (const { calls } of rpcs) calls.length = 0
  await passTime(wallet, seconds, step)
  wallet.close()
  await Promise.all(rpcs.map((rpc) => rpc.stop()))
  return rpcs[0].calls.length + rpcs[1].calls.length
}
