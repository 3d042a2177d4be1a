/** Lists that can be filtered and paged. Both are kept in the address, so Back and a shared link keep them. */
import type { ComponentChildren, VNode } from 'preact'
import { count, matches, whole } from '../format.ts'
import { startAt } from '../place.ts'
import { adjust, linkHere, type Query, useRoute } from '../route.ts'
import { Filter } from './form.tsx'
import { Empty } from './states.tsx'

const PER_PAGE = 50
/** The gateway is asked once the typing has paused for so long. */
export const TYPING_MS = 80
/** A list is paged by number or, if it grows at its top, by time. */
export const FIRST_PAGE: Query = { page: undefined, before: undefined, offset: undefined }

export interface Paging {
  page: number
  perPage: number
  total: number
}

export interface ListProps<Row> {
  /** What one row is called, and several if that is not the same with an "s". */
  one: string
  many?: string
  rows: readonly Row[]
  /** The texts of a row that the filter looks in. */
  textsOf(row: Row): string[]
  perPage?: number
  lead?: ComponentChildren
  /** Controls beside the filter. One that changes the rows should call `narrow`. */
  actions?: ComponentChildren
  /** Shown when there are no rows, and the filter is not why. */
  empty?: ComponentChildren
  /** More to offer when the filter finds nothing. */
  notFound?: ComponentChildren
  /** For rows that are cards themselves. */
  isBare?: boolean
  children(shown: Row[]): ComponentChildren
}

/** All the rows of something, under their count. A page has one such list. */
export function List<Row>(props: ListProps<Row>): VNode {
  const { one, many = `${one}s`, rows, textsOf, perPage = PER_PAGE, lead, actions, isBare } = props
  const { query } = useRoute()
  const found = rows.filter((row) => matches(query.filter, ...textsOf(row)))
  const page = Math.min(pageNumber(query), Math.ceil(found.length / perPage))
  const nothing = query.filter ? (
    <NoMatch one={one}>{props.notFound}</NoMatch>
  ) : (
    (props.empty ?? <Empty title={`There are no ${many}`} />)
  )
  return (
    <section class={isBare ? 'list stack' : 'list card stack'} tabIndex={-1}>
      <div class="heading">
        <div>
          <h2 aria-live="polite">{count(found.length, one, many)}</h2>
          {lead && <p class="muted small">{lead}</p>}
        </div>
        <div class="row">
          <ListFilter many={many} />
          {actions}
        </div>
      </div>
      {found.length > 0 ? props.children(found.slice((page - 1) * perPage, page * perPage)) : nothing}
      <Pager page={page} perPage={perPage} total={found.length} />
    </section>
  )
}

/** Changes which rows a list has, so it starts again at its first page. */
export function narrow(changes: Query): void {
  adjust({ ...changes, ...FIRST_PAGE })
}

/** This and the parts below are for a list that the gateway filters and pages, inside an element of the class `list`. */
export function ListFilter({ many }: { many: string }): VNode {
  const { query } = useRoute()
  return <Filter label={`Filter ${many}`} value={query.filter} onValue={(filter) => narrow({ filter })} />
}

export function NoMatch({ one, children }: { one: string; children?: ComponentChildren }): VNode {
  function clear({ currentTarget }: Event): void {
    listAround(currentTarget).querySelector<HTMLElement>('.filter')?.focus()
    narrow({ filter: undefined })
  }
  const action = (
    <button type="button" class="button" onClick={clear}>
      Clear the filter
    </button>
  )
  return (
    <Empty title={`No ${one} matches the filter`} action={action}>
      {children}
    </Empty>
  )
}

export function pageNumber({ page }: Query): number {
  return /^[1-9]\d{0,8}$/.test(page ?? '') ? Number(page) : 1
}

export function Pager({ page, perPage, total }: Paging): VNode | null {
  if (total <= perPage) return null
  return (
    <nav class="row spread" aria-label="Pages">
      <span class="muted small">
        {whole((page - 1) * perPage + 1)}–{whole(Math.min(page * perPage, total))} of {whole(total)}
      </span>
      <span class="row">
        <PageLink to={page > 1 && { page: String(page - 1) }}>Previous</PageLink>
        <PageLink to={page * perPage < total && { page: String(page + 1) }}>Next</PageLink>
      </span>
    </nav>
  )
}

/** Opens another page of the list around it, at that list's top. */
export function PageLink({ to, children }: { to: Query | false; children: string }): VNode {
  return (
    <a
      class="button"
      href={to ? linkHere(to) : undefined}
      aria-disabled={!to}
      onClick={to ? ({ currentTarget }) => startAt(listAround(currentTarget)) : undefined}
    >
      {children}
    </a>
  )
}

function listAround(control: EventTarget | null): HTMLElement {
  return (control as Element).closest('.list, main') as HTMLElement
}
