import { useEffect, useRef, useState } from 'react'

/** The "More below" button covers this much of the scrolling area. */
const veil = 24

/** Whether the element that gets `marker` has been in view, or scrolled past. It is undefined until the first layout. */
export function useSeen() {
  const marker = useRef<HTMLDivElement>(null)
  const [isSeen, setSeen] = useState<boolean>()
  useEffect(() => {
    const element = marker.current
    const observer = new IntersectionObserver(
      (entries) => setSeen((was) => was || entries.some(({ isIntersecting }) => isIntersecting)),
      { root: element?.closest('.frame-scroller'), rootMargin: `1000000px 0px -${veil}px` },
    )
    if (element) observer.observe(element)
    return () => observer.disconnect()
  }, [])
  return { marker, isSeen }
}
