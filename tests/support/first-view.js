/** Runs in the page. Gives the text that is wholly in sight, with nothing folded, scrolled away or drawn over. */
function textInSight() {
  const isOnTop = (element, { left, top, right, bottom }) =>
    [
      [left + 1, top + 1],
      [right - 1, bottom - 1],
    ].every(([x, y]) => {
      const found = document.elementFromPoint(x, y)
      return (
        found &&
        (element.contains(found) || found.contains(element)) &&
        found.closest('main, header, footer') === element.closest('main, header, footer')
      )
    })
  const veil = document.querySelector('.more-below')?.getBoundingClientRect()
  const isVeiled = (element, { bottom }) =>
    veil && element.closest('.frame-scroller') && bottom > veil.top + veil.height / 3
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT)
  const range = document.createRange()
  let text = ''
  while (walker.nextNode()) {
    const { parentElement: element, data } = walker.currentNode
    range.selectNode(walker.currentNode)
    const boxes = [...range.getClientRects()].filter(({ width }) => width > 2)
    const isDrawn = boxes.length > 0 && !element.closest('details:not([open]) > :not(summary), .visually-hidden')
    const isSeen = isDrawn && boxes.every((box) => isOnTop(element, box) && !isVeiled(element, box))
    if (isSeen) text += `${element.closest('.hex') && element.previousSibling ? '' : ' '}${data}`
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
