import type { CallNode, Row } from '../../lib/card/model.ts'
import { each } from '../values/each.tsx'
import { Foreign } from '../values/foreign.tsx'
import { Rows } from '../values/rows.tsx'

/** Rows whose labels someone else wrote, boxed under their author so that none passes for the wallet's own. */
export function WordedRows({ rows }: { rows: Row[] }) {
  const authors = [...new Set(rows.flatMap(({ wordedBy }) => wordedBy ?? []))]
  return each(authors, (author) => (
    <div className="worded" data-worded>
      <p>
        <Foreign text={author} />
      </p>
      <Rows rows={rows.filter(({ wordedBy }) => wordedBy === author)} />
    </div>
  ))
}

function Calls({ nodes }: { nodes: CallNode[] }) {
  if (nodes.length === 0) return null
  return (
    <ol className="calls">
      {each(nodes, ({ title, route, remarks, rows, children }) => (
        <li>
          <p className="call-title" data-call>
            <strong>
              <Foreign text={title} />
            </strong>{' '}
            {route && (
              <span className="muted">
                <Foreign text={route} />
              </span>
            )}
            {each(remarks, ({ text, tone }) => (
              <span className={`remark tone-${tone}`}>
                <Foreign text={text} />
              </span>
            ))}
          </p>
          <Rows rows={rows.filter(({ wordedBy }) => !wordedBy)} />
          <WordedRows rows={rows} />
          <Calls nodes={children} />
        </li>
      ))}
    </ol>
  )
}

export function CallTree({ tree = [] }: { tree?: CallNode[] | undefined }) {
  return each(tree, ({ title, children }) => (
    <section className="tree">
      <h2>
        <Foreign text={title} />
      </h2>
      <Calls nodes={children} />
    </section>
  ))
}
