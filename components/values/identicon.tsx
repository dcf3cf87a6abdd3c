import { bloImage } from 'blo'
import type { Address } from 'viem'

/** An address's blockie. It is inline SVG, because the browser loads each SVG image as a separate, slow document. */
export function Identicon({ address }: { address: Address }) {
  const [leftHalf, palette] = bloImage(address)
  const mirrored = (cell: number) => [cell % 4, 7 - (cell % 4)].map((x) => `M${x} ${cell >> 2}h1v1h-1z`).join('')
  const pathOf = (colour: number) =>
    Array.from(leftHalf, (cellColour, cell) => (cellColour === colour ? mirrored(cell) : ''))
  return (
    <svg className="identicon" viewBox="0 0 8 8" shapeRendering="crispEdges" aria-hidden="true">
      {palette.map(([hue, saturation, lightness], colour) => (
        <path key={colour} fill={`hsl(${hue} ${saturation}% ${lightness}%)`} d={pathOf(colour).join('')} />
      ))}
    </svg>
  )
}
