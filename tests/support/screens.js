import AxeBuilder from '@axe-core/playwright'
import { expect } from 'countersign/testing'

/** Runs in the page. Names each element that reaches past the side of the window. */
function overflowing() {
  const isOutside = ({ left, right, width }) => width > 0 && (left < -1 || right > window.innerWidth + 1)
  return [...document.body.querySelectorAll('*')]
    .filter((element) => element.checkVisibility() && isOutside(element.getBoundingClientRect()))
    .map((element) => element.outerHTML.slice(0, 120))
}

/**
 * Checks what a page shows now, in light and in dark: axe finds nothing, and nothing is cut off at the side.
 * Saves test-results/screens/NAME-light.png and NAME-dark.png.
 */
export async function checkScreen(page, name) {
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme })
    await page.screenshot({ path: `test-results/screens/${name}-${colorScheme}.png` })
    // The other mode opens a page of its own, which would take the focus. These pages have no frames to need it.
    const axe = new AxeBuilder({ page }).setLegacyMode()
    // The two schemes differ only in their colours.
    const { violations } = await (colorScheme === 'dark' ? axe.withRules('color-contrast') : axe).analyze()
    const faults = violations.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
    )
    expect(faults, `${name} in ${colorScheme}`).toEqual([])
  }
  expect(await page.evaluate(overflowing), `cut off in ${name}`).toEqual([])
}
