import type { VNode } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import type { SourceSummary } from '../../src/http/console/contract.ts'
import { change } from '../api.ts'
import { Chips, KINDS } from '../catalog/source-facts.tsx'
import { count, moment } from '../format.ts'
import { ConfirmButton, DialogButton } from '../parts/dialog.tsx'
import { Check, Field, Form, type Values } from '../parts/form.tsx'
import { Card, Facts, Page } from '../parts/page.tsx'
import { Empty, Loaded, Notice } from '../parts/states.tsx'
import { go, link, path, type Route } from '../route.ts'
import { Credentials } from './credentials.tsx'
import { ImportSource } from './import-source.tsx'
import { PreviewedChange } from './previewed-change.tsx'
import { StateMark, useSources } from './sources-page.tsx'

const WATCH_MS = 2000

export function SourcePage({ name }: Route): VNode {
  const resource = useSources()
  const source = resource.data?.sources.find((candidate) => candidate.name === name)
  // The gateway keeps asking a source that has never answered, so its tools may come at any time.
  const isAwaited = source?.refreshable && source.tools === 0
  useEffect(() => {
    const timer = isAwaited ? setTimeout(resource.reload, WATCH_MS) : undefined
    return () => clearTimeout(timer)
  }, [isAwaited, resource.data])
  return (
    <Page
      title={source?.title || name}
      lead={source?.description}
      back={{ href: link('sources'), title: 'Sources' }}
      actions={source && <Actions {...source} />}
    >
      <Loaded from={resource}>
        {() =>
          source ? (
            <>
              <Standing {...source} />
              <div class="columns">
                <Credentials {...source} />
                <Settings {...source} />
              </div>
            </>
          ) : (
            <Empty title="There is no such source" icon="sources" />
          )
        }
      </Loaded>
    </Page>
  )
}

function Actions({ name, kind, tools, refreshable }: SourceSummary): VNode {
  async function remove(): Promise<void> {
    await change('DELETE', path`api/sources/${name}`)
    go(link('sources'))
  }
  return (
    <>
      {refreshable && (
        <PreviewedChange
          verb="Refresh"
          title={`Refresh ${name}`}
          address={path`api/sources/${name}/refresh`}
        />
      )}
      {kind !== 'mcp' && (
        <DialogButton label="Update" title={`Update ${name}`}>
          {(close) => <ImportSource name={name} onDone={close} />}
        </DialogButton>
      )}
      <ConfirmButton verb="Remove" subject={name} onConfirm={remove}>
        This takes {count(tools, 'tool')} out of every view and deletes the source's credentials. A rollback
        brings back the tools, but not the credentials.
      </ConfirmButton>
    </>
  )
}

function Standing({
  name,
  kind,
  tools,
  skipped,
  location,
  origins,
  state,
  cause,
  at,
  advice,
}: SourceSummary): VNode {
  return (
    <Card title="State" actions={<StateMark state={state} />}>
      {cause && <Notice tone={state === 'has_tools' ? 'plain' : 'warn'}>{cause}</Notice>}
      {advice.map((text) => (
        <Notice key={text} tone="warn">
          It {text}
        </Notice>
      ))}
      <Facts
        of={{
          'Wire key': <code>{name}</code>,
          Kind: KINDS[kind],
          Tools: (
            <>
              <a href={link('tools', '', { source: name })}>{count(tools, 'tool')}</a>
              {skipped > 0 && `, and ${count(skipped, 'operation')} skipped`}
            </>
          ),
          'Read from': location && <code>{location}</code>,
          'Calls go to': <Chips names={origins} />,
          'State since': at && moment(at),
        }}
      />
    </Card>
  )
}

function Settings({ name, kind, settings, refreshable }: SourceSummary): VNode {
  const [isSaved, setSaved] = useState(false)
  async function save({ allowPrivate, ...typed }: Values): Promise<void> {
    setSaved(false)
    const texts = ['baseUrl', 'timeout', 'rate', 'refresh'].map((setting) => [
      setting,
      typed[setting] ?? null,
    ])
    await change('PATCH', path`api/sources/${name}`, {
      ...Object.fromEntries(texts),
      allowPrivate: allowPrivate ? true : null,
    })
    setSaved(true)
  }
  return (
    <Card title="Settings" lead="An empty field takes the default.">
      <Form submit="Save" onSubmit={save}>
        {kind !== 'mcp' && <Field label="Base URL" name="baseUrl" type="url" initial={settings.baseUrl} />}
        <div class="pair">
          <Field label="Timeout" name="timeout" initial={settings.timeout} hint="Such as 30s." />
          <Field
            label="Rate limit"
            name="rate"
            initial={settings.rate}
            hint="For all keys, such as 100/min."
          />
          {refreshable && (
            <Field label="Refresh every" name="refresh" initial={settings.refresh} hint="Such as 12h." />
          )}
        </div>
        <Check label="Let it reach loopback and private addresses" name="allowPrivate" />
      </Form>
      {isSaved && <Notice tone="good">Saved.</Notice>}
    </Card>
  )
}
