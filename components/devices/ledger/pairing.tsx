import { useEffect, useRef, useState } from 'react'
import type { Address } from 'viem'
import { Button } from '../../ui/button.tsx'
import { Select } from '../../ui/field.tsx'
import { Icon } from '../../ui/icon.tsx'
import { ErrorNotice } from '../../ui/notice.tsx'
import { AccountChooser } from '../account-chooser.tsx'
import type { DeviceAccount, PairingProps } from '../props.ts'
import { confirmAddress, extendList, type Scheme, schemes } from './accounts.ts'
import { failureOf, LedgerFailure } from './failures.ts'
import { chooseLedger, permittedLedgers } from './hid.ts'
import { openingWords, Progress } from './progress.tsx'
import type { Task } from './session.ts'

/** Runs one task on the device at a time. A new task ends the one before, and so does leaving the screen. */
function useLedgerTask() {
  const running = useRef<AbortController>(undefined)
  const [state, setState] = useState<{ words?: string; failure?: LedgerFailure }>({})
  useEffect(() => () => running.current?.abort(), [])

  async function run(words: string, work: (task: Task) => Promise<unknown>): Promise<void> {
    running.current?.abort()
    running.current = new AbortController()
    const { signal } = running.current
    const show = (next: typeof state) => signal.aborted || setState(next)
    show({ words })
    try {
      await work({ signal, onOpening: (isOpening) => show({ words: isOpening ? openingWords : words }) })
      show({})
    } catch (error) {
      if (!signal.aborted) show({ failure: failureOf(error) })
    }
  }
  return { ...state, run }
}

const reading = 'Reading the Ledger’s accounts…'

export function LedgerPairing(props: PairingProps) {
  const [scheme, setScheme] = useState<Scheme>('live')
  const [offered, setOffered] = useState<DeviceAccount[]>([])
  const [confirmed, setConfirmed] = useState<Address[]>([])
  const { words, failure, run } = useLedgerTask()
  const isListed = offered.length > 0
  const isBusy = words !== undefined
  const news = useRef<HTMLDivElement>(null)
  // In a long list, the button that was pressed is far below what the Ledger needs or has answered.
  useEffect(() => {
    if (failure || (words && words !== reading)) news.current?.scrollIntoView({ block: 'nearest' })
  }, [words, failure])

  const list = (wanted: Scheme, listed: DeviceAccount[]) =>
    run(reading, async (task) => {
      setScheme(wanted)
      setOffered(listed)
      const hasLedger = (await permittedLedgers()).length > 0 || (await chooseLedger())
      if (!hasLedger) throw new LedgerFailure('noneChosen')
      setOffered(await extendList(task, wanted, listed))
    })

  const confirm = (account: DeviceAccount) =>
    run(`Check that the Ledger shows ${account.address}, and confirm it there.`, async (task) => {
      await confirmAddress(task, account).catch((error) => {
        if (error instanceof LedgerFailure && error.reason === 'otherAddress') setOffered([])
        throw error
      })
      setConfirmed((before) => [...before, account.address])
    })

  function control(account: DeviceAccount) {
    const isConfirmed = confirmed.includes(account.address)
    const name = isConfirmed ? 'Confirmed' : 'Confirm'
    return (
      <Button
        look="link"
        aria-label={`${name} on the Ledger: ${account.signer.path}`}
        aria-disabled={isBusy || undefined}
        onClick={() => isBusy || confirm(account)}
      >
        {isConfirmed && <Icon name="check" />}
        {name}
      </Button>
    )
  }

  return (
    <div className="ledger">
      {!isListed && (
        <p>Plug in your Ledger, unlock it and open its Ethereum app. Nothing is sent to Ledger’s servers.</p>
      )}
      <Select
        label="Derivation scheme"
        hint="If your accounts are not listed, try another scheme."
        value={scheme}
        onChange={({ currentTarget }) => {
          const wanted = currentTarget.value as Scheme
          if (isListed || isBusy) void list(wanted, [])
          else setScheme(wanted)
        }}
      >
        {Object.entries(schemes).map(([key, { name, pathOf }]) => (
          <option key={key} value={key}>
            {name} · {pathOf('x')}
          </option>
        ))}
      </Select>
      <div className="ledger-news" ref={news}>
        <Progress words={words} />
        <ErrorNotice error={failure?.message} />
      </div>
      {isListed ? (
        <AccountChooser
          {...props}
          offered={offered}
          control={control}
          onMore={async () => isBusy || list(scheme, offered)}
        />
      ) : (
        <Button look="primary" aria-disabled={isBusy || undefined} onClick={() => isBusy || list(scheme, [])}>
          {failure ? 'Try again' : 'Connect'}
        </Button>
      )}
    </div>
  )
}
