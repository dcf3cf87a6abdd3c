import { TypedDataUtils } from '@metamask/eth-sig-util/sign-typed-data'
import { expect, test, vi } from 'vitest'
import { hashersAgree } from '../../../lib/signing/checks/request.ts'
import { actionOf, evidenceOf, swap } from '../action/support.js'

test('nothing is signed if the two EIP-712 libraries differ, or one fails', async () => {
  const subject = { kind: 'action', action: actionOf([swap()], await evidenceOf(swap())) }
  expect(() => hashersAgree(subject)).not.toThrow()
  const other = vi.spyOn(TypedDataUtils, 'eip712Hash')
  other.mockReturnValueOnce(new Uint8Array(32)).mockImplementationOnce(() => expect.unreachable())
  expect(() => hashersAgree(subject)).toThrow('do not agree')
  expect(() => hashersAgree(subject)).toThrow('do not agree')
})
