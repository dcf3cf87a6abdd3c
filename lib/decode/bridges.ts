// Only its words tell that an ABI or a descriptor delivers on another chain.

export const namesDestinationChain = (argument: string) =>
  /(dest|destination|dst|to|target|remote|recipient|receiver)_?(chain|eid$|domain$|network)/i.test(argument)

export const mentionsBridging = (title: string) => /\bbridg(e|ing)\b|cross.?chain/i.test(title)

export const notSimulated =
  'Delivery on another chain is not simulated. Countersign checks only what happens on this one.'
