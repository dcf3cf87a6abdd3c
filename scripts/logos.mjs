// Logos from @web3icons/core, as one file that the pages read. The package names its pictures by symbol, and many
// projects share a symbol, so a token gets a picture only where an address ties the two together.
import { createRequire } from 'node:module'
import { networks, tokens as projects } from '@web3icons/common'
import * as viemChains from 'viem/chains'
import { tokenListAsset } from './token-list.mjs'

/** The pictures of native assets other than ether, by chain id. */
const nativeAssets = {
  25: 'token:CRO',
  56: 'token:BNB',
  97: 'token:BNB',
  100: 'token:DAI',
  137: 'token:POL',
  143: 'network:monad',
  146: 'network:sonic',
  196: 'network:x-layer',
  250: 'token:FTM',
  999: 'network:hyper-evm',
  1284: 'network:moonbeam',
  1329: 'network:sei-network',
  5000: 'token:MNT',
  9745: 'network:plasma',
  42220: 'token:CELO',
  43113: 'token:AVAX',
  43114: 'token:AVAX',
  80002: 'token:POL',
  80094: 'network:berachain',
}
const ether = 'token:ETH'

/** The package gives these to the right address, but they show, or may show, a namesake's logo. MUSD's cannot be made out. */
const doubtful = [
  ...'ALI BEAM CYBER DEGEN JUP MEME MONA MUSD PORTAL PRIME RARE SPX TIME TOKEN TOSHI VELO'
    .split(' ')
    .map((symbol) => `token:${symbol}`),
  'network:beam',
]
/** The package's ARB is a namesake's, and its Celo is white on yellow. */
const replacements = { 'token:ARB': 'network:arbitrum-one', 'network:celo': 'token:CELO' }

/** Only the variant "background" brings its own ground, and so can be seen on a light page and on a dark one. */
const isUsable = ({ variants, filePath }) => variants.includes('background') && !doubtful.includes(filePath)
const pictureOf = ({ filePath }) => replacements[filePath] ?? filePath

const lettersOf = (text) => text.toLowerCase().replace(/[^a-z0-9]/g, '')
const firstWordOf = (name) => lettersOf(name.split(/[\s-]/)[0])
/** Bridges mark their copy of a token with ".e". */
const symbolOf = ({ symbol }) => symbol.toLowerCase().replace(/\.e$/, '')

/** The chains on whose id and name the package and viem agree. The package has a few under another chain's id. */
function knownChains() {
  const otherNames = { 10: 'Optimism' }
  return Object.values(viemChains).flatMap((chain) => {
    // The package lacks this testnet of Ethereum.
    if (chain === viemChains.hoodi) return [{ id: chain.id, picture: 'network:ethereum', native: ether }]
    const isIt = (network) =>
      network.chainId === chain.id && lettersOf(otherNames[chain.id] ?? chain.name).includes(firstWordOf(network.name))
    const network = networks.filter(isUsable).find(isIt)
    if (!network) return []
    const native = chain.nativeCurrency.symbol === 'ETH' ? ether : nativeAssets[chain.id]
    return [{ id: chain.id, picture: pictureOf(network), native }]
  })
}

/** Each listed token that has a picture, with it. */
function picturedTokens() {
  const { tokens } = createRequire(import.meta.url)('@uniswap/default-token-list')
  const bundled = JSON.parse(tokenListAsset().contents)
  const listed = tokens
    .filter(({ chainId, address }) => bundled[chainId]?.[address.toLowerCase()])
    .map((token) => ({ ...token, address: token.address.toLowerCase() }))
  const byAddress = new Map(
    projects
      .filter(isUsable)
      .flatMap((project) =>
        Object.values(project.addresses ?? {}).map((at) => [
          `${symbolOf(project)} ${at?.toLowerCase()}`,
          pictureOf(project),
        ]),
      ),
  )
  const ownPicture = (token) => (token.symbol === 'WETH' ? ether : byAddress.get(`${symbolOf(token)} ${token.address}`))
  const bridgesTo = (from, to) => from.extensions?.bridgeInfo?.[to.chainId]?.tokenAddress.toLowerCase() === to.address
  // The list says that two entries are one token by naming one as the other's bridged copy, or by giving them one logo.
  const areOne = (a, b) =>
    symbolOf(a) === symbolOf(b) && (bridgesTo(a, b) || bridgesTo(b, a) || (a.logoURI && a.logoURI === b.logoURI))
  const tied = listed.filter(ownPicture)
  return listed.flatMap((token) => {
    const source = ownPicture(token) ? token : tied.find((other) => areOne(token, other))
    return source ? [{ ...token, picture: ownPicture(source) }] : []
  })
}

async function svgOf(picture) {
  const [kind, name] = picture.split(':')
  const { default: svg } = await import(/* @vite-ignore */ `@web3icons/core/svgs/${kind}s/background/${name}.svg.js`)
  // Blast's own colours are black and yellow, and the package's white on yellow cannot be made out.
  const legible = picture === 'network:blast' ? svg.replace('fill="#fff"', 'fill="#000"') : svg
  return legible.replace(' class="web3icons"', '').replace(/>\s+/g, '>')
}

/** `chains` and `assets` hold keys of `pictures`. `assets` is by chain id, and then by lower-case address or "native". */
export async function logosAsset() {
  const chains = {}
  const assets = {}
  const add = (chainId, key, picture) => {
    assets[chainId] = { ...assets[chainId], [key]: picture }
  }
  for (const { id, picture, native } of knownChains()) {
    chains[id] = picture
    if (native) add(id, 'native', native)
  }
  for (const { chainId, address, picture } of picturedTokens()) add(chainId, address, picture)
  const used = [...new Set([chains, ...Object.values(assets)].flatMap(Object.values))].sort()
  const pictures = Object.fromEntries(await Promise.all(used.map(async (picture) => [picture, await svgOf(picture)])))
  return { relativeDest: 'logos.json', contents: JSON.stringify({ chains, assets, pictures }) }
}
