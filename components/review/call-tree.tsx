import type { CallNode, Row } from '../../lib/core/card/model.ts'
import { mapByIndex } from '../values/map-by-index.tsx'
import { Rows } from '../values/rows.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'

/** Boxes rows whose labels come from a descriptor or an ABI under that source's name, apart from the wallet's own. */
export function AttributedRows({ rows }: { rows: Row[] }) {
  const authors = [...new Set(rows.flatMap(({ wordedBy }) => wordedBy ?? []))]
  return mapByIndex(authors, (author) => (
    <div className="worded" data-worded>
      <p>
        <UntrustedText text={author} />
      </p>
      <Rows rows={rows.filter(({ wordedBy }) => wordedBy === author)} hidesNamed />
    </div>
  ))
}

function Calls({ nodes }: { nodes: CallNode[] }) {
  if (nodes.length === 0) return null
  return (
    <ol className="calls">
      {mapByIndex(nodes, ({ title, route, remarks, rows, children }) => (
        <li>
          <p className="call-title" data-call>
            <strong>
              <UntrustedText text={title} />
            </strong>{' '}
            {route && (
              <span className="muted">
                <UntrustedText text={route} />
              </span>
            )}
            {mapByIndex(remarks, ({ text, tone }) => (
              <span className={`remark tone-${tone}`}>
                <UntrustedText text={text} />
              </span>
            ))}
          </p>
          <Rows rows={rows.filter(({ wordedBy }) => !wordedBy)} hidesNamed />
          <AttributedRows rows={rows} />
          <Calls nodes={children} />
        </li>
      ))}
    </ol>
  )
}

export function CallTree({ tree }: { tree: CallNode[] }) {
  return mapByIndex(tree, ({ title, children }) => (
    <section className="tree">
      <h2>
        <UntrustedText text={title} />
      </h2>
      <Calls nodes={children} />
    </section>
  ))
}
