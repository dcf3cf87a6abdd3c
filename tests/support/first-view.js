/** Runs in the page. Gives the text that is wholly in sight, with nothing folded, scrolled away or drawn over. */
function textInSight() {
  const scroller = document.querySelector('.frame-scroller')
  const veil = document.querySelector('.more-below')?.getBoundingClientRect()
  // The top of the veil is clear.
  const fold = veil ? veil.top + veil.height / 3 : scroller.getBoundingClientRect().bottom
  const isHidden = (element) =>
    element.closest('details:not([open]) > :not(summary), [hidden]') ||
    (element !== document.body && (getComputedStyle(element).clipPath !== 'none' || isHidden(element.parentElement)))

  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT)
  const range = document.createRange()
  let text = ''
  while (walker.nextNode()) {
    const { parentElement: element, data } = walker.currentNode
    range.selectNode(walker.currentNode)
    const { top, bottom, right, width } = range.getBoundingClientRect()
    const isInside = top >= 0 && right <= innerWidth && bottom <= (scroller.contains(element) ? fold : innerHeight)
    if (width === 0 || !isInside || isHidden(element)) continue
    text += element.closest('.hex') && element.previousSibling ? data : ` ${data}`
  }
  return text
    .replace(/\s+/g, ' ')
    .replace(/(\d,) (?=\d{3})/g, '$1')
    .replace(/ ,/g, ',')
    .trim()
}

/** What an owner reads in a 400 × 640 window without scrolling or opening anything. */
export async function firstViewOf(page) {
  await page.setViewportSize({ width: 400, height: 640 })
  return page.evaluate(textInSight)
}
