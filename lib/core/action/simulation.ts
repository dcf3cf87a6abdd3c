import type { Address } from 'viem'
import type { Grant } from './action.ts'
import { type Asset, collectionOf } from './asset.ts'

export type Movement = { asset: Asset; holder: Address; change: bigint }
export type Step = { movements: Movement[]; grants: Grant[] }
export type Simulation = { steps: Step[] }

/** One step's net change for a holder. An asset without an id stands for its whole collection. */
export function changeIn({ movements }: Step, asset: Asset, holder: Address): bigint {
  return movements
    .filter((moved) => moved.holder === holder && (moved.asset === asset || collectionOf(moved.asset) === asset))
    .reduce((total, { change }) => total + change, 0n)
}

export const sum = (amounts: bigint[]) => amounts.reduce((total, amount) => total + amount, 0n)
export const largest = (amounts: bigint[]) => amounts.reduce((most, amount) => (amount > most ? amount : most), 0n)
export const smaller = (a: bigint, b: bigint) => (a < b ? a : b)

/** The largest net outflow at any point in this sequence of balance changes. */
export function peakOutflow(changes: bigint[]): bigint {
  return largest(changes.map((_, index) => -sum(changes.slice(0, index + 1))))
}

export function changesOf({ steps }: Simulation, asset: Asset, holder: Address): bigint[] {
  return steps.map((step) => changeIn(step, asset, holder))
}

export function assetsMoved({ steps }: Simulation, holder: Address): Asset[] {
  const movements = steps.flatMap((step) => step.movements)
  return [...new Set(movements.filter((moved) => moved.holder === holder).map(({ asset }) => asset))]
}

/** Sorts in the order that the simulation hash requires: by asset, then by lower-case address. */
export function sortByAsset<Item extends { asset: Asset }>(items: Item[], addressOf: (item: Item) => string): Item[] {
  const keyOf = (item: Item) => `${item.asset} ${addressOf(item).toLowerCase()}`
  return items.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1))
}
