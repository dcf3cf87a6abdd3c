import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import jsQR from 'jsqr'
import { encode } from 'uqr'

// Chromium's own fake camera plays a video file in a loop, so the wallet's real getUserMedia is what sees the codes.

const side = 480
const slots = 12

/** One picture of grey pixels, with the code in its middle. */
function pictureOf(text) {
  const pixels = Buffer.alloc(side * side, 200)
  if (!text) return pixels
  const { size, data } = encode(text, { border: 4 })
  const scale = Math.floor((0.9 * side) / size)
  const from = Math.floor((side - scale * size) / 2)
  for (let y = 0; y < size * scale; y++) {
    for (const [x, isDark] of data[Math.floor(y / scale)].entries()) {
      const at = (from + y) * side + from + x * scale
      pixels.fill(isDark ? 40 : 220, at, at + scale)
    }
  }
  return pixels
}

/** A Y4M video. It always has the same length, so that it can be overwritten while it plays. */
function videoOf(frames) {
  if (frames.length > slots) throw new Error(`The camera can show at most ${slots} frames.`)
  const [pictures, noColour] = [frames.map(pictureOf), Buffer.alloc((side * side) / 2, 128)]
  const shown = Array.from({ length: slots }, (_, slot) => pictures[slot % pictures.length] ?? pictureOf())
  const header = Buffer.from(`YUV4MPEG2 W${side} H${side} F7:1 Ip A1:1 C420jpeg\n`)
  return Buffer.concat([header, ...shown.flatMap((picture) => [Buffer.from('FRAME\n'), picture, noColour])])
}

/** Launch Chromium with `args`, and with `allowed` too unless the test is of the permission. */
export async function fakeCamera() {
  const folder = await mkdtemp(join(tmpdir(), 'countersign-camera-'))
  const file = join(folder, 'camera.y4m')
  await writeFile(file, videoOf([]))
  return {
    args: ['--use-fake-device-for-media-stream', `--use-file-for-fake-video-capture=${file}`],
    allowed: '--use-fake-ui-for-media-stream',
    /** Holds these frames before the camera, in a loop. */
    show: (frames) => writeFile(file, videoOf(frames), { flag: 'r+' }),
    stop: () => rm(folder, { recursive: true, force: true }),
  }
}

/** Runs in a page. */
async function greyOf(png) {
  const image = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (char) => char.charCodeAt(0))]))
  const context = new OffscreenCanvas(image.width, image.height).getContext('2d')
  context.drawImage(image, 0, 0)
  const { data, width, height } = context.getImageData(0, 0, image.width, image.height)
  return { width, height, grey: data.filter((_, index) => index % 4 === 1) }
}

/** The text of the code in a screenshot of the window, as a device would see it. An inverted code is not read. */
export async function photograph(page) {
  const { width, height, grey } = await page.evaluate(greyOf, (await page.screenshot()).toString('base64'))
  const pixels = new Uint8ClampedArray(4 * grey.length).map((_, index) => grey[index >> 2])
  return jsQR(pixels, width, height, { inversionAttempts: 'dontInvert' })?.data
}

/** Runs in a page. */
async function draw({ data, scale, type }) {
  const canvas = new OffscreenCanvas(data.length * scale, data.length * scale)
  const context = canvas.getContext('2d')
  for (const [y, row] of data.entries()) {
    for (const [x, isDark] of row.entries()) if (isDark) context.fillRect(x * scale, y * scale, scale, scale)
  }
  return [...new Uint8Array(await (await canvas.convertToBlob({ type })).arrayBuffer())]
}

/** A file for `setInputFiles`: one code, cropped tightly, on a transparent background. */
export async function imageOf(page, text, { scale = 4, type = 'image/png' } = {}) {
  const bytes = await page.evaluate(draw, { data: encode(text, { border: 0 }).data, scale, type })
  return { name: `code.${type.slice(6)}`, mimeType: type, buffer: Buffer.from(bytes) }
}
