import type { VNode } from 'preact'
import type { Mode, ViewSummary } from '../../src/http/console/contract.ts'
import { change } from '../api.ts'
import { ConnectButton } from '../catalog/connect.tsx'
import { Chips } from '../catalog/source-facts.tsx'
import { compact, count, splitList } from '../format.ts'
import { ConfirmButton, DialogButton } from '../parts/dialog.tsx'
import { Check, Field, Form, type Option, type Values } from '../parts/form.tsx'
import { Card, Facts, Page } from '../parts/page.tsx'
import { Empty, Loaded, Notice } from '../parts/states.tsx'
import { useResource } from '../resource.ts'
import { link, path } from '../route.ts'

const MODE_LABELS: Record<Mode, string> = {
  auto: 'Auto: the list, unless it is too long for the client',
  list: 'List: every tool',
  agent: 'Agent: three tools that reach the rest',
  progressive: 'Progressive: what search finds joins the list',
}
const MODES: Option[] = Object.entries(MODE_LABELS)

export function ViewsPage(): VNode {
  const resource = useResource<{ views: ViewSummary[] }>('api/views')
  const create = (
    <DialogButton label="Create a view" title="Create a view" look="primary">
      {(close) => <ViewForm taken={resource.data?.views.map(({ name }) => name)} onDone={close} />}
    </DialogButton>
  )
  return (
    <Page title="Saved views" lead="A chosen set of tools with a URL of its own." actions={create}>
      <Loaded from={resource}>
        {({ views }) =>
          views.length > 0 ? (
            views.map((view) => <View key={view.name} {...view} />)
          ) : (
            <Empty title="There are no saved views yet" icon="views">
              Gather the tools for one job from several families, pin the most used, and tie keys to the view.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  )
}

function View(view: ViewSummary): VNode {
  const { name, url, tools, tokens, mode = 'auto', instructions, readOnly, warnings } = view
  const chips = (names: string[] = []): VNode | false => names.length > 0 && <Chips names={names} />
  const actions = (
    <>
      <ConnectButton view={url} title={`Connect to ${name}`} />
      <DialogButton label="Edit" title={`Edit ${name}`}>
        {(close) => <ViewForm view={view} onDone={close} />}
      </DialogButton>
      <ConfirmButton verb="Remove" subject={name} onConfirm={() => change('DELETE', path`api/views/${name}`)}>
        Its URL stops working, and keys that are tied to it are left without tools.
      </ConfirmButton>
    </>
  )
  return (
    <Card title={name} lead={<code>{url}</code>} actions={actions}>
      {warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          {warning}
        </Notice>
      ))}
      <Facts
        of={{
          Holds: (
            <>
              <a href={link('tools', '', { view: url })}>
                {count(tools, readOnly ? 'read-only tool' : 'tool')}
              </a>
              , {compact(tokens)} tokens as a list
            </>
          ),
          Mode: mode,
          Families: chips(familiesOf(view)),
          'Also includes': chips(view.include),
          'Leaves out': chips(view.exclude),
          Pinned: chips(view.pinned),
          Instructions: instructions && <p class="prose">{instructions}</p>,
        }}
      />
    </Card>
  )
}

function familiesOf({ families = [], groups = [] }: Partial<ViewSummary>): string[] {
  return [...families, ...groups]
}

interface ViewFormProps {
  view?: Partial<ViewSummary>
  /** Saving replaces a view, so a new one may not take one of these names. */
  taken?: string[] | undefined
  onDone(): void
}

function ViewForm({ view = {}, taken = [], onDone }: ViewFormProps): VNode {
  async function save({
    name = view.name ?? '',
    families = '',
    mode,
    instructions,
    readOnly,
    ...lists
  }: Values): Promise<void> {
    if (taken.includes(name)) throw new Error(`There is already a view named ${name}.`)
    const names = splitList(families.toLowerCase())
    const some = (items: string[]): string[] | undefined => (items.length > 0 ? items : undefined)
    await change('PUT', path`api/views/${name}`, {
      families: some(names.filter((item) => !item.includes('/'))),
      groups: some(names.filter((item) => item.includes('/'))),
      ...Object.fromEntries(Object.entries(lists).map(([list, text = '']) => [list, some(splitList(text))])),
      mode,
      instructions,
      readOnly: readOnly && true,
    })
    onDone()
  }
  return (
    <Form submit="Save" onSubmit={save} onCancel={onDone}>
      {!view.name && <Field label="Name" name="name" hint="Its URL will be /mcp/view/NAME." required />}
      <Field
        label="Families"
        name="families"
        initial={familiesOf(view).join(', ')}
        hint="Such as github/issues, slack."
      />
      <div class="pair">
        <Field
          label="Also include"
          name="include"
          initial={view.include?.join(', ')}
          hint="Names, operation ids or GET /path, with * for any text."
        />
        <Field label="Leave out" name="exclude" initial={view.exclude?.join(', ')} hint="Such as DELETE *." />
      </div>
      <Check label="Only tools that change nothing" name="readOnly" />
      <Field label="Mode" name="mode" options={MODES} initial={view.mode} />
      <Field
        label="Pinned tools"
        name="pinned"
        initial={view.pinned?.join(', ')}
        hint="Listed in every mode."
      />
      <Field
        label="Instructions"
        name="instructions"
        rows={3}
        initial={view.instructions}
        hint="What the model is told about this view."
      />
    </Form>
  )
}
