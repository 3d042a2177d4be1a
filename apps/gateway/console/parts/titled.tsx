import type { VNode } from 'preact'

/** A title with its name beside it. Titles repeat, and the name is what URLs, scopes and tool names use. */
export function Titled({ title, name }: { title: string | undefined; name: string }): VNode {
  if (!title || title === name) return <span>{name}</span>
  return (
    <span class="titled">
      <span>{title}</span> <code class="muted">{name}</code>
    </span>
  )
}
