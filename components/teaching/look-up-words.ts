export const whatServerLearns =
  'The server learns the contract, the function’s selector and your IP address. It is never sent your account or the call’s arguments.'

export const hostOf = (server: string) => new URL(server).host
