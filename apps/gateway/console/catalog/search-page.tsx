import type { ComponentChildren, VNode } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import type { SearchPage as Answer, SearchEntry } from '../../src/http/console/contract.ts'
import { count } from '../format.ts'
import { withoutMarks } from '../markdown.ts'
import { TYPING_MS } from '../parts/list.tsx'
import { Badge, Page } from '../parts/page.tsx'
import { Empty, Loaded, Notice } from '../parts/states.tsx'
import { useResource } from '../resource.ts'
import { adjust, link, linkHere, type Query, type Route, withQuery } from '../route.ts'
import { useMe } from '../session.ts'
import { AddKeyword, Keywords } from './keywords.tsx'
import { PerspectiveFields, perspectiveOf } from './perspective.tsx'
import { Chips } from './source-facts.tsx'
import { MethodMark } from './tool-marks.tsx'

export function SearchPage({ query }: Route): VNode {
  const { q = '' } = query
  const box = useRef<HTMLInputElement>(null)
  useLayoutEffect(() => box.current?.focus(), [])
  return (
    <Page
      title="Search"
      lead="The same ranking that agents get from search_tools."
      actions={<PerspectiveFields query={query} viewOnly />}
    >
      <search class="stack" onKeyDown={moveWithArrows}>
        <input
          ref={box}
          id="query"
          class="filter query"
          type="search"
          aria-label="Search tools"
          placeholder="Say what you want to do"
          autocomplete="off"
          value={q}
          onInput={(event) => adjust({ q: event.currentTarget.value })}
        />
        {q.trim() ? (
          <Results query={query} />
        ) : (
          <Empty title="Search as an agent would">
            Name a platform and an action, such as “create a github issue”. The arrow keys move through the
            results.
          </Empty>
        )}
      </search>
    </Page>
  )
}

function moveWithArrows(event: KeyboardEvent): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key]
  const stops = [...document.querySelectorAll<HTMLElement>('#query, .hit-name')]
  const at = stops.indexOf(event.target as HTMLElement)
  if (!step || at < 0) return
  event.preventDefault()
  stops[at + step]?.focus()
}

function Results({ query }: { query: Query }): VNode {
  const { admin } = useMe()
  const perspective = perspectiveOf(query)
  const address = withQuery('console/api/search', { ...perspective, query: query.q })
  const resource = useResource<Answer>(address, TYPING_MS)
  const [edit, setEdit] = useState<{ address: string; tool: string; before: Answer | undefined }>()
  const onEdit = (tool: string): void => setEdit({ address, tool, before: resource.data })
  const moved = edit?.address === address && edit.before !== resource.data && edit
  return (
    <Loaded from={resource}>
      {(answer) => (
        <>
          {moved && <Notice tone="accent">{movement(moved.tool, moved.before, answer)}</Notice>}
          <p class="unseen" role="status">
            {count(answer.results.length, 'result')}
          </p>
          <Gaps {...answer} />
          {answer.results.length === 0 ? (
            <NoResults {...answer} view={query.view} />
          ) : (
            <ol class="card hits" aria-label="Results">
              {answer.results.map((hit) => (
                <Hit key={hit.name} hit={hit} href={link('tools', hit.name, perspective)}>
                  <Keywords entry={hit} suggestion={answer.query} onEdit={onEdit} />
                </Hit>
              ))}
            </ol>
          )}
          {admin && (
            <div class="row spread">
              <span class="muted small">Is the tool that you meant missing?</span>
              <AddKeyword label="Add a keyword to another tool" suggestion={answer.query} onEdit={onEdit} />
            </div>
          )}
        </>
      )}
    </Loaded>
  )
}

function movement(tool: string, before: Answer | undefined, after: Answer): string {
  const [from, to] = [before, after].map((answer) => {
    const at = answer?.results.findIndex(({ name }) => name === tool) ?? -1
    return at < 0 ? 'outside the results' : `rank ${at + 1}`
  })
  return from === to ? `${tool} did not move: ${to}.` : `${tool} moved from ${from} to ${to}.`
}

/** What the answer says beside its results. */
function Gaps({ results, unmatched = [], families = [], hint }: Answer): VNode | null {
  if (results.length === 0) return null
  return (
    <>
      {hint && (
        <Notice tone="warn">
          {unmatched.length > 0 && `No result has: ${unmatched.join(', ')}. `}An agent is told: {hint}
        </Notice>
      )}
      {families.length > 0 && (
        <div class="row">
          <span class="muted small">Other families that may be meant</span>
          <Chips names={families.map(({ name }) => name)} href={(name) => link('families', name)} />
        </div>
      )}
    </>
  )
}

function NoResults({ suggestions, view = '/mcp' }: Answer & { view: string | undefined }): VNode {
  const { spellings = [], families = [] } = suggestions ?? {}
  const action = (
    <>
      {spellings.length > 0 && <Chips names={spellings} href={(q) => linkHere({ q })} />}
      {families.length > 0 && <Chips names={families} href={(name) => link('families', name)} />}
      {view !== '/mcp' && (
        <a class="button" href={linkHere({ view: undefined })}>
          Search every tool
        </a>
      )}
    </>
  )
  return (
    <Empty title="Nothing matched" action={action}>
      {spellings.length + families.length > 0 ? 'Try other words, or one of these.' : 'Try other words.'}
    </Empty>
  )
}

function Hit({
  hit,
  href,
  children,
}: {
  hit: SearchEntry
  href: string
  children: ComponentChildren
}): VNode {
  const { name, family, summary, endpoint, signature, matched, deprecated } = hit
  return (
    <li>
      <div>
        <div class="row">
          <a class="mono hit-name" href={href}>
            {marked(name, matched)}
          </a>
          <MethodMark {...hit} />
          {deprecated && <Badge tone="warn">Deprecated</Badge>}
          <span class="muted small">{family}</span>
        </div>
        <p>{marked(withoutMarks(summary), matched)}</p>
        <p class="muted mono signature" title={signature}>
          {endpoint} {signature}
        </p>
        <div class="row spread">
          <p class="chips small">
            <span class="muted">{matched.length > 0 ? 'Matched' : 'Matched by its name or family'}</span>
            {matched.map((word) => (
              <Badge key={word}>{word}</Badge>
            ))}
          </p>
          {children}
        </div>
      </div>
    </li>
  )
}

/** Marks the matched words where they stand in a text, plurals too. A synonym shows only in the list of words. */
function marked(text: string, matched: string[]): ComponentChildren {
  const singular = (word: string): string => word.toLowerCase().replace(/s$/, '')
  const words = new Set(matched.map(singular))
  return text
    .split(/([\p{L}\p{N}]+)/u)
    .map((piece, at) => (at % 2 === 1 && words.has(singular(piece)) ? <mark key={at}>{piece}</mark> : piece))
}
