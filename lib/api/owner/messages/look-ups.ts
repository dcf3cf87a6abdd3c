import { z } from '../../../core/action/zod.ts'
import { forgetAnswers } from '../../../signing/look-ups/answers.ts'
import { read } from '../../../storage/database.ts'
import { changeLookUps, lookUpSettings } from '../../../storage/settings/look-ups.ts'
import { command, guarded, noParams, query } from '../message.ts'

export const lookUpMessages = {
  'lookUps.get': query('unlocked', noParams, () => read(lookUpSettings)),
  // Allowing them lets a server name calls on cards, as an imported ABI does, so it takes the same authority.
  'lookUps.set': guarded(
    'unlocked',
    z.strictObject({ isAllowed: z.boolean() }),
    ({ isAllowed }) => changeLookUps({ lookUps: isAllowed }),
    ({ isAllowed }) => isAllowed,
  ),
  'lookUps.clear': command('unlocked', noParams, forgetAnswers),
}
