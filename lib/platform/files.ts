const files = new Map<string, Promise<unknown>>()

/** A JSON file that ships with the extension, so that the worker's script need not carry it. Each is read once. */
export function bundledJson<Contents>(path: string): Promise<Contents> {
  const contents = files.get(path) ?? fetch(`/${path}`).then((response) => response.json())
  files.set(path, contents)
  return contents as Promise<Contents>
}
