import type { ComponentChildren, VNode } from 'preact'
import { useEffect } from 'preact/hooks'
import { cameFrom } from '../place.ts'
import { Icon } from './icon.tsx'
import { Titled } from './titled.tsx'

interface Headed {
  title: ComponentChildren
  lead?: ComponentChildren
  actions?: ComponentChildren
  children?: ComponentChildren
}

interface PageProps extends Headed {
  title: string
  /** Shown beside a title that is not the thing's name. */
  name?: string
  back?: { href: string; title: string }
  /** The title is an identifier. */
  isCode?: boolean
}

export function Page({ title, name = title, lead, actions, back, isCode, children }: PageProps): VNode {
  useEffect(() => {
    document.title = `${title} · Toolprism`
  }, [title])
  return (
    <div class="page">
      <div>
        {back && (
          <a class="back" href={back.href} onClick={(event) => goBack(event, back.href)}>
            <Icon name="back" />
            {back.title}
          </a>
        )}
        <div class="heading">
          <div>
            <h1 class={isCode ? 'mono' : undefined}>
              <Titled title={title} name={name} />
            </h1>
            {lead && <p class="muted">{lead}</p>}
          </div>
          {actions && <div class="row">{actions}</div>}
        </div>
      </div>
      {children}
    </div>
  )
}

/** The list that the user came from is shown as they left it. */
function goBack(event: MouseEvent, address: string): void {
  if (event.ctrlKey || event.metaKey || event.shiftKey || !cameFrom(address)) return
  event.preventDefault()
  history.back()
}

export function Card({ title, lead, actions, children }: Headed): VNode {
  return (
    <section class="card stack">
      <div class="heading">
        <div>
          <h2>{title}</h2>
          {lead && <p class="muted small">{lead}</p>}
        </div>
        {actions && <div class="row">{actions}</div>}
      </div>
      {children}
    </section>
  )
}

/** Terms and their values. One without a value is left out. */
export function Facts({ of }: { of: Record<string, ComponentChildren> }): VNode {
  return (
    <dl class="facts">
      {Object.entries(of)
        .filter(([, value]) => value)
        .map(([term, value]) => (
          <div key={term}>
            <dt>{term}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  )
}

export function Figures({ of }: { of: Record<string, string> }): VNode {
  return (
    <dl class="figures">
      {Object.entries(of).map(([term, value]) => (
        <div key={term} class="card">
          <dt>{term}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  )
}

export type Tone = 'plain' | 'accent' | 'good' | 'warn' | 'bad'

export function Badge({ tone = 'plain', children }: { tone?: Tone; children: ComponentChildren }): VNode {
  return <span class={`badge ${tone}`}>{children}</span>
}
