import type { Hex } from 'viem'
import { codes, RpcError } from '../../../lib/core/action/rpc-error.ts'
import type { SigningProps } from '../props.ts'
import { signStep } from './sign.ts'

export type Stage = 'finding' | 'opening' | 'asking' | 'delivering'

/** By request id, for as long as the window is open, so that the owner never confirms one request twice. */
const signatures = new Map<string, Hex>()

/** A worker that was stopped starts again at the next message, so an interrupted delivery is repeated at once. */
const deliveries = 3

/** Carries one step to the device, and its signature to the worker. */
export async function carry({ request, deliver }: Omit<SigningProps, 'footer'>, onStage: (stage: Stage) => void) {
  const id = request.request
  const task = { onOpening: (isOpening: boolean) => onStage(isOpening ? 'opening' : 'finding') }
  const signature = signatures.get(id) ?? (await signStep(task, request, () => onStage('asking')))
  signatures.set(id, signature)
  onStage('delivering')
  for (let attempt = 1; ; attempt++) {
    try {
      return await deliver(id, signature)
    } catch (error) {
      // The worker would refuse the same signature again, so the next try asks the device.
      if (error instanceof RpcError && error.code === codes.invalidParams) signatures.delete(id)
      if (error instanceof RpcError || attempt === deliveries) throw error
    }
  }
}
