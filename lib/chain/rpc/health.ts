// What is remembered about each RPC, by URL, from one request to the next. It changes how an RPC is asked, and never
// whether its answers are trusted.

const batchesRejected = new Set<string>()
const timedOutAt = new Map<string, number>()
const timeoutMemoryMs = 60_000

export const takesBatches = (url: string) => !batchesRejected.has(url)
export const noteBatchRejected = (url: string) => void batchesRejected.add(url)
export const forgetBatchRejected = (url: string) => void batchesRejected.delete(url)

export const timedOutRecently = (url: string) => Date.now() - (timedOutAt.get(url) ?? 0) < timeoutMemoryMs
export const noteTimeout = (url: string) => void timedOutAt.set(url, Date.now())
