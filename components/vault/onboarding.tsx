import { useState } from 'react'
import { KeylessChoices, type KeylessKind } from '../devices/keyless-choices.tsx'
import { useAction } from '../hooks/use-action.ts'
import { Button } from '../ui/button.tsx'
import { Hero } from '../ui/heading.tsx'
import { Icon } from '../ui/icon.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { CreateWallet } from './create-wallet.tsx'
import { beginFirstRun } from './first-run.tsx'
import { ImportWallet } from './import-wallet.tsx'
import { DeviceWallet, WatchingWallet } from './keyless-wallet.tsx'
import { useNewPhrase } from './new-phrase.tsx'
import { RestoreWallet } from './restore-wallet.tsx'

const promises = [
  'It decodes and simulates each request itself.',
  'It shows what leaves, what arrives and who gets it.',
  'It signs exactly what you approved, or nothing.',
]

type Path = 'create' | 'import' | 'restore' | KeylessKind

export function Onboarding() {
  const [path, setPath] = useState<Path>()
  const { pending: phrase, begin, finish } = useNewPhrase()
  const { run, busy, error } = useAction()
  const leave = () => setPath(undefined)

  function choose(chosen: Path) {
    beginFirstRun()
    setPath(chosen)
  }

  async function create() {
    await begin()
    choose('create')
  }

  if (path === 'import') return <ImportWallet onCreated={finish} onBack={leave} />
  if (path === 'ledger' || path === 'qr') return <DeviceWallet kind={path} onCreated={finish} onBack={leave} />
  if (path === 'watch') return <WatchingWallet onCreated={finish} onBack={leave} />
  if (path === 'restore') {
    return <RestoreWallet lead="It brings back your accounts, chains, sites, address book and policy." onBack={leave} />
  }
  if (path === 'create' && phrase) return <CreateWallet phrase={phrase} onCreated={finish} onBack={leave} />
  return (
    <div className="stack gate" data-screen="welcome">
      <Hero symbol="mark" title="Welcome to Countersign">
        The wallet that checks before you sign.
      </Hero>
      <ul className="promises">
        {promises.map((promise) => (
          <li key={promise}>
            <Icon name="check" />
            {promise}
          </li>
        ))}
      </ul>
      <ErrorNotice error={error} />
      <Button look="primary" busy={busy} onClick={() => run(create)}>
        Create a new wallet
      </Button>
      <Button onClick={() => choose('import')}>Import a wallet</Button>
      <KeylessChoices title="Or keep no key in this browser" onChoose={choose} />
      <Button look="link" onClick={() => choose('restore')}>
        Restore a backup
      </Button>
    </div>
  )
}
