/** Lets `allowed` requests of a fake-indexeddb transaction through, and fails the rest. */
export function failRequests(transaction, allowed = 0) {
  let requestsLeft = allowed
  const execute = transaction._execRequestAsync.bind(transaction)
  const fail = () => {
    throw new DOMException('The disk is full.', 'QuotaExceededError')
  }
  transaction._execRequestAsync = (request) => execute(requestsLeft-- > 0 ? request : { ...request, operation: fail })
}
