import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { bundledFolders } from './bundled-packages.mjs'

const root = fileURLToPath(new URL('..', import.meta.url))

/** These packages are published without the licence file that their source has. */
const missingLicences = { '@web3icons/core': 'scripts/web3icons-licence.txt' }

function noticeOf(folder) {
  const read = (file) => readFileSync(join(folder, file), 'utf8').trim()
  const { name, version, license } = JSON.parse(read('package.json'))
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file))
  const kept = missingLicences[name] ? [readFileSync(join(root, missingLicences[name]), 'utf8').trim()] : []
  return [`== ${name} ${version} (${license})`, ...files.sort().map(read), ...kept].join('\n\n')
}

/** The licences of everything in the extension. Call it after the scripts are built. */
export function noticesAsset() {
  const others = [...new Set(bundledFolders().map(noticeOf))].sort()
  const lead = 'Countersign includes the npm packages below. Each has its source under that name and version.'
  return { relativeDest: 'LICENSES.txt', contents: `${[noticeOf(root), lead, ...others].join('\n\n')}\n` }
}
