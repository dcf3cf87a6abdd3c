import { callOwner } from '../../lib/api/owner/client.ts'
import { useAction } from '../hooks/use-action.ts'
import { Button } from '../ui/button.tsx'
import { Form } from '../ui/field.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { useBackupFields } from './backup-fields.tsx'
import { Step } from './step.tsx'

export function RestoreWallet({ lead, onBack }: { lead: string; onBack: () => void }) {
  const backup = useBackupFields('The one that the wallet had when the backup was made. It will unlock this one too.')
  const { run, busy, error } = useAction()
  return (
    <Step name="restore" title="Restore a backup" lead={lead} onBack={onBack}>
      <Form onSubmit={() => run(async () => callOwner('backup.restore', await backup.read()))}>
        {backup.fields}
        <ErrorNotice error={error} />
        <Button look="primary" type="submit" busy={busy}>
          Restore
        </Button>
      </Form>
    </Step>
  )
}
