// Writes the creation code of the guard's contracts, for `deployGuard`. It is taken from their makers' packages here, so
// that installing Countersign does not install those.
import { writeFileSync } from 'node:fs'
import account from '@account-abstraction/contracts/artifacts/Simple7702Account.json' with { type: 'json' }
import * as framework from '@metamask/delegation-abis/bytecode'
import { getCreate2Address, pad, stringToHex, zeroHash } from 'viem'
import { guardContracts } from '../dist/node/core/action/guard/contracts.js'
import { create2Deployer } from '../dist/node/core/decode/deployment.js'

/** The compiler ends a contract with a hash of its build's metadata, and the packages come from other builds than the chains'. */
const metadataHashes = {
  Simple7702Account: 'fe34a5691b8e36f81dd408d2f00c415ef4c0e37911899a8a46286019e63e38df',
  TimestampEnforcer: '937c24aea9e01f448cb62e2b3be0bdd7f808e5688cca18b12ff45cb1dabdc7b0',
  NativeBalanceChangeEnforcer: '2bb236cbc18974df435e7453fa88fa7b66f55863b7380c990af748c9a075fb09',
  ERC20BalanceChangeEnforcer: '965799d5fdbdef45c46d045e9c377c23116f420861da1b7353b41ac029878d99',
  ERC721BalanceChangeEnforcer: '620a30e6cd947057e411eab8573ce55ed899a87dfc8f021f30d60e4a3e1f1dd2',
  ERC1155BalanceChangeEnforcer: '55d00b2ba52fbd5e002e46be01dfdfd95c714ab0c7dede74f416be6e2fcfa7ba',
}

const enforcers = new Map(Object.entries(framework))

function creationCodeOf({ name, address }) {
  const [packaged, salt] = enforcers.has(name)
    ? [enforcers.get(name), pad(stringToHex('GATOR'), { dir: 'right' })]
    : [account.bytecode, zeroHash]
  const bytecode = packaged.replace(/(?<=a2646970667358221220)[0-9a-f]{64}/, metadataHashes[name])
  if (getCreate2Address({ from: create2Deployer, salt, bytecode }) !== address)
    throw new Error(`The packaged code of ${name} is not what was deployed at ${address}.`)
  return [name, bytecode]
}

writeFileSync(
  'dist/node/testing/guard-code.json',
  JSON.stringify(Object.fromEntries(guardContracts.map(creationCodeOf))),
)
