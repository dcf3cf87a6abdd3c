/** Deploys a collection of contracts/Collections.sol or Editions.sol. `run` sends a call from the deployer. */
export async function deployCollection(chain, name, args = [chain.accounts[0]]) {
  const { address, abi } = await chain.deploy(name, args)
  const call = (method, ...values) => chain.call(address, abi, method, values)
  return {
    address,
    call,
    run: (...method) => chain.send({ ...call(...method), from: chain.deployer }),
    read: (functionName, ...values) => chain.publicClient.readContract({ address, abi, functionName, args: values }),
    asset: (id) =>
      `${name === 'Tickets' ? 'erc1155' : 'erc721'}:${address.toLowerCase()}${id === undefined ? '' : `/${id}`}`,
  }
}
