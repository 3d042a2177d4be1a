import type { ComponentChildren, VNode } from 'preact'

interface Column<Row> {
  title: string
  cell(row: Row): ComponentChildren
  /** A short cell stays on one line. */
  kind?: 'number' | 'short' | 'actions'
}

interface TableProps<Row> {
  label: string
  rows: readonly Row[]
  keyOf(row: Row): string | number
  columns: Column<Row>[]
}

/** On a phone each row becomes a block, and `data-title` labels its cells. */
export function Table<Row>({ label, rows, keyOf, columns }: TableProps<Row>): VNode {
  return (
    <table aria-label={label}>
      <thead>
        <tr>
          {columns.map(({ title, kind }) => (
            <th key={title} scope="col" class={kind}>
              <span class={kind === 'actions' ? 'unseen' : undefined}>{title}</span>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={keyOf(row)}>
            {columns.map(({ title, kind, cell }) => (
              <td key={title} class={kind} data-title={title}>
                <div>{cell(row)}</div>
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  )
}
