import { bloImage } from 'blo'
import type { Address } from 'viem'

/** Drawn in place: as an image, each would be a document of its own, and take longer than the rest of the card. */
export function Identicon({ address }: { address: Address }) {
  const [leftHalf, palette] = bloImage(address)
  const mirrored = (cell: number) => [cell % 4, 7 - (cell % 4)].map((x) => `M${x} ${cell >> 2}h1v1h-1z`).join('')
  const pathOf = (colour: number) => Array.from(leftHalf, (each, cell) => (each === colour ? mirrored(cell) : ''))
  return (
    <svg className="identicon" viewBox="0 0 8 8" shape-rendering="crispEdges" aria-hidden="true">
      {palette.map(([hue, saturation, lightness], colour) => (
        <path fill={`hsl(${hue} ${saturation}% ${lightness}%)`} d={pathOf(colour).join('')} />
      ))}
    </svg>
  )
}
