/** The wallet's own EVM cannot be sure of following the chain's rules, or has reached one of its limits. */
export class Abstention extends Error {}
