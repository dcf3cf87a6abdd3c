/** Puts the review window's styles in its script, because each file that the window loads delays the card. */
export function windowStylesInScript() {
  return {
    name: 'window-styles-in-script',
    generateBundle: {
      order: 'post',
      handler(_, bundle) {
        const script = bundle['review-window.js']
        if (!script) return
        const styles = Object.keys(bundle).find((file) => file.endsWith('.css'))
        // The content security policy forbids a style element, but not a constructed sheet.
        const css = JSON.stringify(bundle[styles].source)
        // Last, so that the styles are parsed while the worker answers the page's question.
        script.code += `;document.adoptedStyleSheets.push(new CSSStyleSheet());document.adoptedStyleSheets[0].replaceSync(${css})`
        delete bundle[styles]
      },
    },
  }
}
