/** Saves a file named countersign-KIND-DATE.EXTENSION, and returns that name. */
export function download(kind: string, extension: string, parts: string[]): string {
  const link = document.createElement('a')
  link.href = URL.createObjectURL(new Blob(parts, { type: 'application/octet-stream' }))
  link.download = `countersign-${kind}-${new Date().toISOString().slice(0, 10)}.${extension}`
  link.click()
  URL.revokeObjectURL(link.href)
  return link.download
}
