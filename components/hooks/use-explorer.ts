import { useEffect, useState } from 'react'
import { type Explorer, explorerOf } from '../../lib/portfolio/explorers.ts'

/** The chain's block explorer. There is none while it loads, or for a chain that the bundled list lacks. */
export function useExplorer(chainId: number): Explorer | undefined {
  const [found, setFound] = useState<{ chainId: number; explorer?: Explorer }>()
  useEffect(() => {
    explorerOf(chainId).then((explorer) => setFound({ chainId, explorer }), console.error)
  }, [chainId])
  return found?.chainId === chainId ? found.explorer : undefined
}
