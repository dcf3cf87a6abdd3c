import { createRequire } from 'node:module'
import { pricedAssets } from './priced-assets.mjs'

const require = createRequire(import.meta.url)

/** The address book has no heartbeats. A day is the longest that these feeds have, and the shorter ones that matter most are here. */
const day = 86_400
const heartbeats = {
  Ethereum: { 'ETH / USD': 3600, 'BTC / USD': 3600 },
  Optimism: { 'ETH / USD': 1200 },
  Base: { 'ETH / USD': 1200 },
}

function pairsOf(route) {
  const [base, quote] = route.split('/')
  return quote ? [`${base} / ${quote}`, `${quote} / USD`] : [`${base} / USD`]
}

function tableOf(name, routes) {
  const book = require('@aave-dao/aave-address-book')[`Chainlink${name}`]
  const listed = require('@uniswap/default-token-list').tokens.filter(({ chainId }) => chainId === book.CHAIN_ID)
  const table = { feeds: {}, assets: {}, sequencer: book.L2_Sequencer_Uptime_Status_Feed }
  for (const [token, route] of Object.entries(routes)) {
    // An amount of an unlisted token is counted in the decimals that its contract claims, so it gets no price.
    if (token !== 'native' && !listed.some(({ address }) => address === token)) {
      throw new Error(`${token} has a price feed on ${name}, but is not on the token list.`)
    }
    table.assets[token === 'native' ? token : `erc20:${token.toLowerCase()}`] = pairsOf(route)
    for (const pair of pairsOf(route)) {
      const address = book[pair.replace(' / ', '__').replace(/^\d/, '_$&')]
      if (!address) throw new Error(`The address book has no feed ${pair} on ${name}.`)
      table.feeds[pair] = { address, heartbeat: heartbeats[name]?.[pair] ?? day }
    }
  }
  return [book.CHAIN_ID, table]
}

/** By chain id. */
export const feedTables = () => Object.fromEntries(Object.entries(pricedAssets).map((chain) => tableOf(...chain)))

export const priceFeedsAsset = () => ({ relativeDest: 'feeds.json', contents: JSON.stringify(feedTables()) })
