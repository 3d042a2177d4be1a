import type { ComponentChildren, VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { ViewPage } from '../../src/http/console/tool-pages.ts'
import { CLIENTS, configurationFor } from '../../src/operations/client-configurations.ts'
import { Copyable } from '../parts/copy.tsx'
import { DialogButton } from '../parts/dialog.tsx'
import { Segments } from '../parts/form.tsx'
import { useResource } from '../resource.ts'
import { withQuery } from '../route.ts'
import { useMe } from '../session.ts'
import { forecastOf, SERVER_NAME, useChoices } from './perspective.tsx'

const LAST_CLIENT = 'toolprism.client'
const KEY_VARIABLE = 'TOOLPRISM_KEY'

/** Each client's configuration for a view, and what that client will be served there. */
export function Connect({ view, first }: { view: string; first?: string | undefined }): VNode {
  const { baseUrl, needsKey } = useMe()
  const [chosen, setChosen] = useState(first ?? localStorage.getItem(LAST_CLIENT))
  const { id = '', title } = CLIENTS.find((client) => client.id === chosen) ?? CLIENTS[0] ?? {}
  const client = useChoices()?.clients.includes(id) ? id : undefined
  const served = useResource<ViewPage>(withQuery('console/api/view', { view, client }))
  const url = baseUrl + view
  const { where, text } = configurationFor(id, {
    url,
    name: SERVER_NAME,
    keyVariable: needsKey ? KEY_VARIABLE : undefined,
  })
  function choose(client: string): void {
    localStorage.setItem(LAST_CLIENT, client)
    setChosen(client)
  }
  return (
    <div class="stack">
      <Copyable what="the URL" text={url} isLine />
      <Segments
        label="Client"
        options={CLIENTS.map(({ id, title }) => [id, title])}
        value={id}
        onValue={choose}
      />
      <p class="small">
        {where}{' '}
        {needsKey && (
          <>
            It reads your key from <code>{KEY_VARIABLE}</code>.
          </>
        )}
      </p>
      <Copyable what={`the configuration for ${title}`} text={text} />
      <p class="muted small" aria-busy={served.isLoading}>
        {served.data ? forecastOf(served.data) : (served.error?.message ?? 'Measuring this view…')}
      </p>
    </div>
  )
}

interface ConnectButtonProps {
  view: string
  client?: string | undefined
  title: string
  look?: string
  label?: ComponentChildren
}

export function ConnectButton({ view, client, title, look, label = 'Connect' }: ConnectButtonProps): VNode {
  return (
    <DialogButton label={label} title={title} look={look}>
      {() => <Connect view={view} first={client} />}
    </DialogButton>
  )
}
