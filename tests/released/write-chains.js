// node tests/released/write-chains.js, in a built checkout of a release. Keeps two profiles with a passkey, and their
// backups: one whose owner never opened the chains, and one whose owner edited some. Never replace a released file.

import { mkdirSync, writeFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import manifest from '../../package.json' with { type: 'json' }
import { newProfile, password, phrase } from '../support/hosted.js'
import { newCredential, softPasskey } from '../support/soft-passkey.js'
import { dump, toText } from './support.js'

async function profileWith(edit) {
  const wallet = newProfile()
  wallet.machine.onFetch = () => Promise.reject(new TypeError('A default RPC must not be contacted.'))
  await wallet.owner('vault.create', { password, secret: { kind: 'phrase', phrase } })
  if (edit) await wallet.owner('chains.replace', { chains: edit((await wallet.owner('chains.list')).chains) })
  const authenticator = newCredential()
  const passkey = softPasskey('Key', authenticator)
  await passkey.enrol(wallet)
  const { file: backup } = await passkey.confirm(wallet, 'backup.create', {}, password)
  const { chains } = await wallet.owner('chains.list')
  const database = await dump(wallet.machine.database)
  wallet.close()
  return { authenticator, backup, chains, database }
}

const edits = { 8453: { rpcUrls: ['https://base.example/own'] }, 10: { name: 'OP Mainnet' } }
const kept = {
  untouched: await profileWith(),
  edited: await profileWith((chains) =>
    chains.filter(({ id }) => id !== 137).map((it) => ({ ...it, ...edits[it.id] })),
  ),
}
mkdirSync(new URL('chains', import.meta.url), { recursive: true })
writeFileSync(new URL(`chains/${manifest.version}.json.gz`, import.meta.url), gzipSync(toText(kept)), { flag: 'wx' })
