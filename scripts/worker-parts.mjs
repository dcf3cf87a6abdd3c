// A service worker may not call import(), and one script of everything takes a stopped worker twice as long to start.
// So each import() in the source becomes a file of its own, which importScripts reads when it is first needed.

const folder = 'worker'

/** Runs in the worker. The browser serves later only those files that were imported while it installed the worker. */
function startLoader(files) {
  const [bodies, exported] = [new Map(), new Map()]
  self.definePart = (file, body) => bodies.set(file, body)
  self.addEventListener('install', () => importScripts(...files))
  return function requirePart(path) {
    const file = files.find((each) => each.endsWith(path.slice(path.lastIndexOf('/'))))
    if (!exported.has(file)) {
      if (!bodies.has(file)) importScripts(file)
      const exports = {}
      bodies.get(file)(exports, requirePart)
      exported.set(file, exports)
    }
    return exported.get(file)
  }
}

function wrapParts() {
  return {
    name: 'worker-parts',
    generateBundle(_, bundle) {
      const chunks = Object.values(bundle).filter(({ type }) => type === 'chunk')
      const [[entry], parts] = [true, false].map((wanted) => chunks.filter(({ isEntry }) => isEntry === wanted))
      if (parts.some(({ imports }) => imports.includes(entry.fileName))) this.error('A part imports the entry.')
      for (const part of parts)
        part.code = `self.definePart('${part.fileName}', (exports, require) => {${part.code}\n})`
      const files = JSON.stringify(parts.map(({ fileName }) => fileName).sort())
      entry.code = `((module, require) => {${entry.code}\n})({}, (${startLoader})(${files}))`
    },
  }
}

/** For WXT's hook `vite:build:extendConfig`. */
export function splitWorker([{ type }], config) {
  if (type !== 'background') return
  config.build.lib.formats = ['cjs']
  config.build.rollupOptions.output.chunkFileNames = `${folder}/[name].js`
  config.plugins.push(wrapParts())
}
