import { serve } from './server.js'

/** Sourcify's `GET /v2/contract/{chainId}/{address}`, as its OpenAPI document has it. `contracts` is by address. */
export async function startSourcify(contracts) {
  const asked = []
  const server = await serve((request, response) => {
    const reply = (status, body) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
    const { pathname, searchParams } = new URL(request.url, 'http://localhost')
    const [, chainId, address] = /^\/v2\/contract\/(\d+)\/(0x\w{40})$/.exec(pathname) ?? []
    asked.push(address)
    const contract = contracts[address]
    const match = contract ? 'exact_match' : null
    const minimal = { match, creationMatch: match, runtimeMatch: match, chainId, address }
    if (!contract) return reply(404, minimal)
    if (contract.status) return reply(contract.status, { customCode: 'too_many_requests', message: contract.message })
    const implementations = (contract.implementations ?? []).map((each) => ({ address: each }))
    const isProxy = implementations.length > 0
    const fields = {
      abi: contract.abi,
      compilation: { language: 'Solidity', name: contract.name },
      proxyResolution: { isProxy, proxyType: isProxy ? 'EIP1967Proxy' : null, implementations },
    }
    reply(200, {
      ...minimal,
      ...Object.fromEntries(
        searchParams
          .get('fields')
          .split(',')
          .map((name) => [name, fields[name]]),
      ),
    })
  })
  return { ...server, asked }
}
