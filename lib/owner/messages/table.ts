import { accountMessages } from './accounts.ts'
import { agentMessages } from './agents.ts'
import { approverMessages } from './approvers.ts'
import { assetMessages } from './assets.ts'
import { backupMessages } from './backup.ts'
import { bookMessages } from './book.ts'
import { inboxMessages } from './inbox.ts'
import { journalMessages } from './journal.ts'
import { lessonMessages } from './lessons.ts'
import { passkeyMessages } from './passkeys.ts'
import { policyMessages } from './policy.ts'
import { queueMessages } from './queue.ts'
import { settingsMessages } from './settings.ts'
import { siteMessages } from './sites.ts'
import { vaultMessages } from './vault.ts'

export const messages = {
  ...queueMessages,
  ...inboxMessages,
  ...lessonMessages,
  ...siteMessages,
  ...agentMessages,
  ...assetMessages,
  ...vaultMessages,
  ...accountMessages,
  ...passkeyMessages,
  ...approverMessages,
  ...backupMessages,
  ...bookMessages,
  ...policyMessages,
  ...settingsMessages,
  ...journalMessages,
}
