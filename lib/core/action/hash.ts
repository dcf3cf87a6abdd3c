import { type Hex, hashStruct, hashTypedData } from 'viem'
import type { Action } from './action.ts'
import type { Message } from './message.ts'
import type { PolicyChange, Proposal } from './proposal.ts'
import type { Simulation } from './simulation.ts'

export type TypeField = { name: string; type: string }

/** EIP-712 data with its domain's type spelt out, so that no hasher has to infer it. */
export type TypedData = {
  types: Record<string, TypeField[]>
  primaryType: string
  domain: Record<string, unknown>
  message: Record<string, unknown>
}

export const domainName = 'Countersign'

/** Reads the members of a struct as EIP-712 writes them: `address holder,int256 change`. */
export function struct(members: string): TypeField[] {
  return members.split(',').map((member) => {
    const [type = '', name = ''] = member.trim().split(' ')
    return { name, type }
  })
}

const EIP712Domain = struct('string name,string version,uint256 chainId')
const Send = struct('string asset,uint256 amount')
const Receive = struct('string asset,uint256 amount,address recipient')
const Grant = struct('string asset,address spender,uint256 amount')

const actionTypes = {
  Action: struct(`string intent_id,string requester,uint256 chain_id,address account,uint64 nonce,Call[] calls,
    uint256 max_fee_per_gas,uint256 max_priority_fee_per_gas,Send[] send_max,Receive[] receive_min,Grant[] grant_max,
    string quote_id,uint16 slippage_bps,uint64 state_block,bytes32 state_block_hash,string policy_version,
    bytes32 simulation_hash,uint64 expires_at`),
  Call: struct('address target,uint256 value,string method,bytes calldata,uint64 gas_limit'),
  Send,
  Receive,
  Grant,
}

const proposalTypes = {
  Proposal: struct(`string intent_id,string requester,uint256 chain_id,address account,ProposedCall[] calls,
    Send[] send_max,Receive[] receive_min,Grant[] grant_max,string quote_id,uint256 max_fee,uint64 deadline`),
  ProposedCall: struct('address target,uint256 value,string method,bytes calldata'),
  Send,
  Receive,
  Grant,
}

const messageTypes = {
  Message: struct(`string intent_id,string requester,uint256 chain_id,address account,string scheme,bytes32 digest,
    string policy_version,uint64 expires_at`),
}

const policyChangeTypes = {
  PolicyChange: struct('string intent_id,uint256 chain_id,address account,string before,string after,uint64 deadline'),
}

const simulationTypes: TypedData['types'] = {
  Simulation: struct('Step[] steps'),
  Step: struct('Movement[] movements,Grant[] grants'),
  Movement: struct('string asset,address holder,int256 change'),
  Grant,
}

function inOurDomain(
  primaryType: string,
  types: TypedData['types'],
  message: Action | Message | Proposal | PolicyChange,
): TypedData {
  const domain = { name: domainName, version: '1', chainId: message.chain_id }
  return { types: { EIP712Domain, ...types }, primaryType, domain, message }
}

export const actionTypedData = (action: Action) => inOurDomain('Action', actionTypes, action)
export const messageTypedData = (message: Message) => inOurDomain('Message', messageTypes, message)
export const proposalTypedData = (proposal: Proposal) => inOurDomain('Proposal', proposalTypes, proposal)
export const policyChangeTypedData = (change: PolicyChange) => inOurDomain('PolicyChange', policyChangeTypes, change)

export const digestOf = (typedData: TypedData): Hex => hashTypedData(typedData)
export const hashAction = (action: Action): Hex => digestOf(actionTypedData(action))
export const hashMessage = (message: Message): Hex => digestOf(messageTypedData(message))
export const hashProposal = (proposal: Proposal): Hex => digestOf(proposalTypedData(proposal))

export function hashSimulation(simulation: Simulation): Hex {
  return hashStruct({ types: simulationTypes, primaryType: 'Simulation', data: simulation })
}
