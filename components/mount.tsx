import type { ReactNode } from 'react'
import { createRoot } from 'react-dom/client'
import './ui/tokens.css'
import './ui/base.css'
import './ui/controls.css'
import './values/values.css'

export function mount(page: ReactNode) {
  const root = document.body.appendChild(document.createElement('div'))
  createRoot(root).render(page)
}
