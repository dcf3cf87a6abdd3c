import { toFunctionSelector } from 'viem'
import { serve } from './server.js'

// Written from Sourcify's OpenAPI documents: services/server/src/apiv2.yaml and services/4byte/src/openapi.yaml.

function contractReply(contract, chainId, address, wanted) {
  const match = contract ? 'exact_match' : null
  const minimal = { match, creationMatch: match, runtimeMatch: match, chainId, address }
  if (!contract) return [404, minimal]
  if (contract.status) return [contract.status, { customCode: 'too_many_requests', message: contract.message }]
  const implementations = (contract.implementations ?? []).map((each) => ({ address: each }))
  const isProxy = implementations.length > 0
  const fields = {
    abi: { abi: contract.abi },
    compilation: { compilation: { language: 'Solidity', name: contract.name } },
    proxyResolution: { proxyResolution: { isProxy, proxyType: isProxy ? 'EIP1967Proxy' : null, implementations } },
    'runtimeBytecode.onchainBytecode': { runtimeBytecode: { onchainBytecode: contract.code } },
  }
  const unknown = wanted.find((name) => !fields[name])
  if (unknown) return [400, { customCode: 'invalid_parameter', message: `${unknown} is not a field` }]
  return [200, Object.assign(minimal, ...wanted.map((name) => fields[name]))]
}

/** The database gives null for a selector that it does not know. */
function signaturesReply(signatures, selector) {
  const found = signatures
    .filter((name) => toFunctionSelector(name) === selector)
    .map((name) => ({ name, filtered: false, hasVerifiedContract: true }))
  return [200, { ok: true, result: { function: { [selector]: found.length > 0 ? found : null }, event: {} } }]
}

/**
 * `GET /v2/contract/{chainId}/{address}` and `GET /signature-database/v1/lookup`. `contracts` is by address.
 * `asked` lists each address and selector, and `requests` has them whole. A `fault(subject, response)` that is set runs
 * first, and the stand-in answers only if that has not.
 */
export async function startSourcify(contracts, signatures = []) {
  const standIn = { asked: [], requests: [], fault: undefined }
  const server = await serve(async ({ url, method, headers }, response) => {
    const { pathname, searchParams } = new URL(url, 'http://localhost')
    const [, chainId, address] = /^\/v2\/contract\/(\d+)\/(0x\w{40})$/.exec(pathname) ?? []
    const selector = pathname === '/signature-database/v1/lookup' && searchParams.get('function')
    standIn.asked.push(address ?? selector)
    standIn.requests.push({ url, method, headers })
    await standIn.fault?.(address ?? selector, response)
    if (response.headersSent) return
    const [status, body] = selector
      ? signaturesReply(signatures, selector)
      : contractReply(contracts[address], chainId, address, searchParams.get('fields').split(','))
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
  })
  return Object.assign(standIn, server)
}
