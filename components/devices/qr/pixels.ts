import jsQR from 'jsqr'
import { invalidParams } from '../../../lib/core/action/rpc-error.ts'

/** Stands in for the quiet zone of a code that was cropped tightly. */
const margin = 16

/** The text of the QR code in a picture, which is first scaled by `scale`. */
export function textInPicture(picture: CanvasImageSource, width: number, height: number, scale: number) {
  const [across, down] = [Math.ceil(width * scale), Math.ceil(height * scale)]
  const canvas = new OffscreenCanvas(across + 2 * margin, down + 2 * margin)
  const context = canvas.getContext('2d', { willReadFrequently: true })
  if (!context) throw new Error('The browser gave no canvas.')
  // A transparent background would otherwise be read as black.
  context.fillStyle = 'white'
  context.fillRect(0, 0, canvas.width, canvas.height)
  context.imageSmoothingEnabled = scale < 1
  context.imageSmoothingQuality = 'medium'
  context.drawImage(picture, margin, margin, across, down)
  const { data } = context.getImageData(0, 0, canvas.width, canvas.height)
  return jsQR(data, canvas.width, canvas.height)?.data || undefined
}

const maxMegabytes = 20

/** A photograph reads best when it is made smaller, and a small code in a large screenshot when it is not. */
const longSides = [1000, 500, 2600]

export async function textInImage(file: File): Promise<string> {
  const name = `“${file.name.slice(0, 60)}”`
  if (file.size > maxMegabytes * 2 ** 20)
    throw invalidParams(`${name} is over ${maxMegabytes} MB. Crop it to the code.`)
  const image = await createImageBitmap(file).catch(() => {
    throw invalidParams(`${name} is not an image that the browser can read. Use a PNG, JPEG or WebP file.`)
  })
  try {
    const { width, height } = image
    // Only a whole factor enlarges each module by the same number of pixels.
    const scales = longSides.map((side) => side / Math.max(width, height)).map((by) => (by < 1 ? by : Math.floor(by)))
    for (const scale of new Set(scales)) {
      const text = textInPicture(image, width, height, scale)
      if (text) return text
    }
    throw invalidParams(`No QR code was found in ${name}. Use a sharp picture of one whole code.`)
  } finally {
    image.close()
  }
}
