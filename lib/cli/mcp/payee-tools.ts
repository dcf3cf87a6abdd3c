import { setTimeout as pause } from 'node:timers/promises'
import type { PayeeRequestState } from '../../core/action/payee-request.ts'
import { z } from '../../core/action/zod.ts'
import { payX402, type X402Payment } from '../../sdk/index.ts'
import { maxDemandLength } from '../../sdk/x402/demand.ts'
import { maxWaitSeconds } from './status-tools.ts'
import { named, scope, scopeOf, tool } from './tool.ts'

const stepsAfterAsking: Record<PayeeRequestState, string> = {
  waiting:
    "It waits in the wallet's inbox, and cannot be paid yet. Tell the person where you got the address, and ask them to check it. Call this again to learn their answer.",
  accepted: 'It is in the address book under this name, and you may propose a payment to it.',
  rejected: 'The owner said no. Stop, and do not ask again or try another address for it.',
  expired: 'The owner did not answer in time. Ask the person whether they still want it.',
}

const requestPayee = tool(
  {
    title: 'Ask for a payee',
    description:
      'Asks the owner to add someone to the address book, for payments only. Use it only for a payee whom the person wants paid. The owner sees it as your unverified word. Asking again for the same address gives the answer so far.',
    isReadOnly: false,
  },
  {
    name: named('What to call them, in at most 64 characters'),
    address: named('Their whole address'),
    note: z.string().max(500).optional().describe('Who they are, and where you got the address. The owner sees it'),
    chain_id: scope.chain_id,
  },
  async ({ client }, asked) => {
    const { expires_at, note: _, ...status } = await client.requestPayee(asked)
    const deadline = expires_at && new Date(expires_at * 1000).toISOString()
    return { ...status, deadline, next_step: stepsAfterAsking[status.state] }
  },
)

const stepsAfterPaying: Record<X402Payment['state'] | 'waiting', string> = {
  waiting:
    'Nothing is signed yet. Tell the person that a card waits in the wallet for a few minutes. Call this again with the same intent_id and demand.',
  signed:
    'The owner approved it. Repeat your request to the same server with this header, before valid_until. Give the header to nobody else.',
  settled: 'It was already paid. Tell the person. Do not pay it again, under any intent_id.',
  lapsed:
    'It was approved, but nobody collected it in time, and nobody can any more. Nothing was paid. If the person still wants it, use a new intent_id.',
  lost: 'It was approved and may still be collected, but the header cannot be given again. Do not pay it under another intent_id. Call this again after valid_until to learn whether it was paid.',
}

const payDemand = tool(
  {
    title: 'Pay an x402 demand',
    description:
      'Asks the owner to approve the payment that a server demanded with HTTP status 402, to a payee in the directory. It fetches nothing. Once the owner approves, it returns the header with which you repeat your request.',
    isReadOnly: false,
  },
  {
    demand: z
      .union([z.string().max(maxDemandLength), z.record(z.string(), z.unknown())])
      .describe("The value of the answer's PAYMENT-REQUIRED header or, if it has none, its JSON body. Unchanged"),
    intent_id: z
      .string()
      .regex(/^[\w.:-]{1,128}$/)
      .describe('Your name for this one purchase. It is paid once at most. Use it again to wait or retry'),
    ...scope,
    chain_id: scope.chain_id.describe('One of the granted chains. By default, the first that the demand offers'),
    reference: z.string().max(128).optional().describe("What it is for, in the owner's books. By default, its URL"),
    instruction: z
      .string()
      .max(2000)
      .optional()
      .describe('What the person asked for, in their words. The owner sees it'),
    explanation: z.string().max(2000).optional().describe('Why you pay this. The owner sees it'),
    timeout_seconds: z.int().min(1).default(20).describe(`How long to wait for the owner, at most ${maxWaitSeconds}`),
  },
  async ({ client }, { demand, timeout_seconds, chain_id, account, reference, ...options }, signal) => {
    const chosen = { ...options, ...scopeOf({ chain_id, account }), reference: reference?.trim() || undefined }
    // The card outlasts this wait, and the next call joins it.
    const timeout = pause(Math.min(timeout_seconds, maxWaitSeconds) * 1000, undefined, { ref: false, signal })
    const payment = await Promise.race([payX402(client, demand, chosen), timeout])
    if (!payment) return { state: 'waiting', next_step: stepsAfterPaying.waiting }
    const { authorization, ...rest } = payment
    return {
      ...rest,
      account: authorization.from,
      to: authorization.to,
      base_units: authorization.value,
      valid_until: new Date(Number(authorization.validBefore) * 1000).toISOString(),
      next_step: stepsAfterPaying[payment.state],
    }
  },
)

export const payeeTools = { request_payee: requestPayee, pay_x402: payDemand }
