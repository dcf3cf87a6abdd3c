import { decodePaymentSignatureHeader, encodePaymentRequiredHeader } from '@x402/core/http'
import { toFacilitatorEvmSigner } from '@x402/evm'
import { ExactEvmScheme } from '@x402/evm/exact/facilitator'
import { publicActions } from 'viem'
import { serve } from './server.js'

/** A page that costs `amount` of an ERC-3009 token. x402's own facilitator verifies each payment, and settles it. */
export function startPaywall(chain, { asset, name, amount, payTo }) {
  const client = chain.walletClient.extend(publicActions)
  const account = chain.deployer
  const facilitator = new ExactEvmScheme(
    toFacilitatorEvmSigner({
      ...client,
      address: account,
      writeContract: (call) => client.writeContract({ ...call, account }),
    }),
  )
  const terms = {
    ...{ scheme: 'exact', network: `eip155:${chain.id}`, asset, amount: String(amount), payTo },
    ...{ maxTimeoutSeconds: 300, extra: { name, version: '1' } },
  }

  return serve(async ({ headers, url }, response) => {
    const payment = headers['payment-signature']
    if (!payment) {
      const required = { x402Version: 2, resource: { url: `http://${headers.host}${url}` }, accepts: [terms] }
      return response.writeHead(402, { 'payment-required': encodePaymentRequiredHeader(required) }).end()
    }
    const { success, errorReason } = await facilitator.settle(decodePaymentSignatureHeader(payment), terms)
    if (!success) throw new Error(errorReason)
    response.end('The paid page')
  })
}
