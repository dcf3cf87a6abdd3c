import { TransactionReceiptNotFoundError, withRetry } from 'viem'

/**
 * Asks for a receipt until the node has it, for 20 seconds or more. viem's own wait asks once for each new block, and
 * anvil can show a block a moment before its receipts, with no later block to come.
 */
export const waitForReceipt = (client, hash) =>
  withRetry(() => client.getTransactionReceipt({ hash }), {
    delay: 10,
    retryCount: 2000,
    shouldRetry: ({ error }) => error instanceof TransactionReceiptNotFoundError,
  })
