import type { VNode } from 'preact'
import { withoutMarks } from '../markdown.ts'
import { Badge } from '../parts/page.tsx'
import { type Parameter, parametersOf, rulesOf, type Schema, typeOf } from './schema.ts'

export function Parameters({ of }: { of: Parameter[] }): VNode {
  return (
    <ul class="parameters">
      {of.map(({ name, schema, isRequired }) => (
        <li key={name}>
          <p class="row">
            <strong class="mono">{name}</strong>
            <span class="muted small">{typeOf(schema)}</span>
            <Badge tone={isRequired ? 'warn' : 'plain'}>{isRequired ? 'required' : 'optional'}</Badge>
          </p>
          <Value name={name} schema={schema} />
        </li>
      ))}
    </ul>
  )
}

/** All that a schema says besides its type, to any depth. */
function Value({ name, schema }: { name: string; schema: Schema }): VNode {
  const rules = rulesOf(schema)
  const properties = parametersOf(schema)
  const parts = partsOf(schema).filter(([, part]) => saysMoreThanType(part))
  return (
    <>
      {schema.description && <p class="small prose">{withoutMarks(schema.description)}</p>}
      {rules.length > 0 && <p class="muted small">{rules.join(' ')}</p>}
      {properties.length > 0 && (
        <details>
          <summary>Properties of {name}</summary>
          <Parameters of={properties} />
        </details>
      )}
      {parts.map(([title, part], at) => (
        <div key={at} class="parameter-part">
          <p class="muted small">
            {title} <strong>{typeOf(part)}</strong>
          </p>
          <Value name={name} schema={part} />
        </div>
      ))}
    </>
  )
}

/** The schemas inside this one that have no name, each with the words that lead to it. */
function partsOf({ anyOf = [], prefixItems = [], items, additionalProperties }: Schema): [string, Schema][] {
  const titled = (title: string, part: Schema | undefined): [string, Schema][] =>
    part ? [[title, part]] : []
  return [
    ...anyOf.flatMap((branch) => titled('As', branch)),
    ...prefixItems.flatMap((item, at) => titled(`Item ${at + 1}:`, item)),
    ...titled('Each item:', items),
    ...titled('Any other property:', additionalProperties),
  ]
}

function saysMoreThanType(schema: Schema): boolean {
  const saysOwn = schema.description || schema.properties || rulesOf(schema).length > 0
  return Boolean(saysOwn) || partsOf(schema).some(([, part]) => saysMoreThanType(part))
}
