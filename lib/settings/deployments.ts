import type { Creates } from '../decode/reading.ts'
import { type Reader, startingWith, type Writer } from '../store/database.ts'

// The contracts that the owner's own actions deployed. The policy counts them as the owner's addresses.

export const listDeployments = (reader: Reader, chainId: number) =>
  reader.objectStore('deployments').getAll(startingWith(chainId))

export async function putDeployment(writer: Writer, chainId: number, creates: Creates): Promise<void> {
  await writer.objectStore('deployments').put({ ...creates, chainId })
}
