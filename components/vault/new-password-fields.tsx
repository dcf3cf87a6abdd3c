import { useState } from 'react'
import { PasswordField } from '../ui/field.tsx'

/** Asks for a password twice. `read` returns it, or shows an error and returns undefined if the two differ. */
export function useNewPasswordFields(autoFocus = false) {
  const [password, setPassword] = useState('')
  const [repeated, setRepeated] = useState('')
  const [mismatch, setMismatch] = useState(false)

  function read(): string | undefined {
    setMismatch(password !== repeated)
    return password === repeated ? password : undefined
  }

  const fields = (
    <>
      <PasswordField
        label="New password"
        hint="At least 8 characters. A few unrelated words make a strong one."
        autoFocus={autoFocus}
        value={password}
        onChange={setPassword}
      />
      <PasswordField
        label="Confirm new password"
        value={repeated}
        onChange={setRepeated}
        error={mismatch && password !== repeated ? 'The two passwords are not the same.' : undefined}
      />
    </>
  )
  return { fields, read }
}
