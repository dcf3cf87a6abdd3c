import { type Address, concatHex, type Hex, keccak256 } from 'viem'

// The contracts of the guard. Others made and deployed them, and they have these addresses on every chain that has them.

export type GuardContract = { name: string; address: Address; codeHash: Hex }

/** eth-infinitism's Simple7702Account 0.8, which runs a batch of calls for the account that has delegated to it. */
export const delegate = {
  name: 'Simple7702Account',
  address: '0x4Cd241E8d1510e30b2076397afc7508Ae59C66c9',
  codeHash: '0x82c1e6c0f83d22eef579344e8eff26baf24db4dabe5408d681b00d0512bc3ec4',
} as const satisfies GuardContract

/** From MetaMask's Delegation Framework 1.3.0. Anyone may call them, and they keep their state for each caller. */
export const enforcers = {
  time: {
    name: 'TimestampEnforcer',
    address: '0x1046bb45C8d673d4ea75321280DB34899413c069',
    codeHash: '0x1da353833766081398664c131a50988f6f7190d6a1a974f497607b974705900c',
  },
  native: {
    name: 'NativeBalanceChangeEnforcer',
    address: '0xbD7B277507723490Cd50b12EaaFe87C616be6880',
    codeHash: '0x61f455a893e4dcb39599bfcd8f59000e438c52639b278b933e469610c7761b76',
  },
  erc20: {
    name: 'ERC20BalanceChangeEnforcer',
    address: '0xcdF6aB796408598Cea671d79506d7D48E97a5437',
    codeHash: '0x7661ade9afeeb057a8189e93979ce5d812bfb3cfba24c5d6be54f19bd02647a3',
  },
  erc721: {
    name: 'ERC721BalanceChangeEnforcer',
    address: '0x8aFdf96eDBbe7e1eD3f5Cd89C7E084841e12A09e',
    codeHash: '0xdd32a8bbbe847598d8ccc9aa610c6a0bc07f64335c9a9037a7996ddb9ba25565',
  },
  erc1155: {
    name: 'ERC1155BalanceChangeEnforcer',
    address: '0x63c322732695cAFbbD488Fc6937A0A7B66fC001A',
    codeHash: '0x61d99976f54b6a7496245a934db4da313c1a3c9972b9ed131e30b3e5457c382c',
  },
} as const satisfies Record<string, GuardContract>

export const guardContracts: GuardContract[] = [delegate, ...Object.values(enforcers)]

export const isEnforcer = (address: Address) => Object.values(enforcers).some((each) => each.address === address)

/** Under EIP-7702, the code of an account that has delegated is this prefix and the delegate's address. */
export const delegationPrefix = '0xef0100'

export const guardedCodeHash = keccak256(concatHex([delegationPrefix, delegate.address]))
