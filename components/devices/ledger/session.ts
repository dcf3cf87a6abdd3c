import {
  DeviceManagementKitBuilder,
  type DiscoveredDevice,
  GetAppAndVersionCommand,
  OpenAppCommand,
} from '@ledgerhq/device-management-kit'
import { type WebHidTransport, webHidTransportFactory } from '@ledgerhq/device-transport-kit-web-hid'
import { firstValueFrom, skip, timeout } from 'rxjs'
import { type Address, getAddress } from 'viem'
import type { DeviceAccount } from '../props.ts'
import { failureOf, failWith, LedgerFailure } from './failures.ts'
import { hid, permittedLedgers } from './hid.ts'
import { connect, kitPath, type Ledger, outputOf } from './kit.ts'

// A page holds a Ledger for one task at a time, and lets it go afterwards, so that other windows and wallets can use it.

export type Task = {
  /** Ends the task, and lets the device go. */
  signal?: AbortSignal
  /** The task runs only on a Ledger that has this account. */
  holding?: DeviceAccount
  /** Takes the device from another Countersign window, since a request that waits for a signature will expire. */
  isUrgent?: boolean
  /** Called when the device starts to ask whether to open the Ethereum app, and when it has opened it. */
  onOpening(isOpening: boolean): void
}

/** A device that is free says which app is open at once. */
const answerMs = 5000

export async function addressAt({ signer }: Ledger, path: string, checkOnDevice = false): Promise<Address> {
  const { address } = await outputOf(signer.getAddress(kitPath(path), { checkOnDevice, skipOpenApp: true }))
  return getAddress(address)
}

async function requireEthereumApp(ledger: Ledger, { onOpening }: Task): Promise<void> {
  const openApp = async () => (await ledger.send(new GetAppAndVersionCommand(), answerMs)).name
  const isDashboard = (name: string) => /^B?OLOS/.test(name)
  let name = await openApp()
  if (isDashboard(name)) {
    onOpening(true)
    await ledger
      .send(new OpenAppCommand({ appName: 'Ethereum' }))
      .catch(failWith({ '5501': 'dashboard', '6985': 'dashboard', '6807': 'noApp', '6984': 'noApp' }))
    onOpening(false)
    name = await openApp()
  }
  if (name !== 'Ethereum') throw new LedgerFailure(isDashboard(name) ? 'dashboard' : 'wrongApp')
}

/** The kit waits for a pulled cable to come back, and then sends the request again. This ends the task instead. */
async function whenUnplugged(signal: AbortSignal, react: () => void): Promise<void> {
  const inUse = (await permittedLedgers()).filter(({ opened }) => opened)
  hid().addEventListener('disconnect', ({ device }) => inUse.includes(device) && react(), { signal })
}

function unlessAborted<Result>(signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted()
    signal.addEventListener('abort', () => reject(signal.reason))
    work().then(resolve, reject)
  })
}

function startKit() {
  const transports: WebHidTransport[] = []
  const dmk = new DeviceManagementKitBuilder()
    .addTransport((services) => {
      const transport = webHidTransportFactory(services)
      transports.push(transport as WebHidTransport)
      return transport
    })
    .build()
  return {
    dmk,
    // The first list is always empty, because it comes before the browser's answer.
    devices: (): Promise<DiscoveredDevice[]> =>
      firstValueFrom(dmk.listenToAvailableDevices({}).pipe(skip(1), timeout(answerMs))),
    /** Closing the kit alone leaves the transport listening, and it would reopen a device that is plugged in again. */
    stop() {
      for (const transport of transports) transport.destroy()
    },
  }
}

type Work<Result> = (ledger: Ledger) => Promise<Result>

/** Does the work on the Ledger at this place in the browser's list, or says why that one is not fit for it. */
async function tryOn<Result>(place: number, task: Task, work: Work<Result>) {
  const kit = startKit()
  const ended = new AbortController()
  const signal = AbortSignal.any([task.signal ?? [], ended.signal].flat())
  let isFit = false
  try {
    const device = (await kit.devices())[place]
    if (!device) throw new LedgerFailure('unplugged')
    // An abort waits for this, because a device can be closed only once it is open.
    const ledger = await connect(kit.dmk, device)
    return await unlessAborted(signal, async () => {
      // Opening an app disconnects the device for a moment, so the cable is watched only afterwards.
      await requireEthereumApp(ledger, task)
      await whenUnplugged(signal, () => ended.abort(new LedgerFailure('unplugged')))
      const { holding } = task
      if (holding && (await addressAt(ledger, holding.signer.path)) !== holding.address) {
        throw new LedgerFailure('otherDevice')
      }
      isFit = true
      return { result: await work(ledger) }
    })
  } catch (error) {
    task.signal?.throwIfAborted()
    if (isFit) throw failureOf(error)
    return { unfit: failureOf(error) }
  } finally {
    ended.abort()
    kit.stop()
  }
}

async function onFirstFit<Result>(task: Task, work: Work<Result>): Promise<Result> {
  const failures: LedgerFailure[] = []
  for (const place of (await permittedLedgers()).keys()) {
    const tried = await tryOn(place, task, work)
    if ('result' in tried) return tried.result
    failures.push(tried.unfit)
  }
  // A Ledger that could not be asked may be the right one, so its trouble comes first.
  throw failures.find(({ reason }) => reason !== 'otherDevice') ?? failures[0] ?? new LedgerFailure('absent')
}

/** The browser lets two pages open one device, and their commands would then be mixed. */
async function underLock<Result>(task: Task, work: Work<Result>): Promise<Result> {
  const taken = new AbortController()
  const signal = AbortSignal.any([task.signal ?? [], taken.signal].flat())
  let outcome: Promise<Result> | undefined
  await navigator.locks
    .request('ledger', task.isUrgent ? { steal: true } : { ifAvailable: true }, async (lock) => {
      if (lock) outcome = onFirstFit({ ...task, signal }, work)
      await Promise.allSettled([outcome])
    })
    .catch(() => taken.abort(new LedgerFailure('heldByWindow')))
  if (!outcome) throw new LedgerFailure('heldByWindow')
  return outcome
}

let lastTurn: Promise<unknown> = Promise.resolve()

/** Finds a Ledger that is ready for the task, and does the work on it. It rejects with a `LedgerFailure`. */
export function withLedger<Result>(task: Task, work: Work<Result>): Promise<Result> {
  // A task that was aborted must have closed the device before the page's next task opens it.
  const turn = lastTurn.then(() => {
    task.signal?.throwIfAborted()
    return underLock(task, work)
  })
  lastTurn = Promise.allSettled([turn])
  return turn
}
