import { ruleSchema } from '@toolprism/catalog'
import { z } from 'zod'
import { checkRules, ruleCheckSchema } from '../../operations/check-rules.ts'
import { addRule, listRules, moveRule, placeSchema, removeRule, replaceRule } from '../../operations/rules.ts'
import { expectationSchema, writtenExpectationSchema } from '../../sources/changes/expectation.ts'
import { type DocumentedEndpoint, documented, dryRunField, previewFields } from './endpoint.ts'

const placedRule = { ...ruleSchema.shape, ...placeSchema.shape, ...previewFields }

export const RULE_ENDPOINTS: DocumentedEndpoint[] = [
  documented({
    id: 'listRules',
    method: 'GET',
    path: '/rules',
    summary: 'List the rules in order',
    command: 'rules list',
    run: async ({ workspace }) => ({ rules: await listRules(workspace) }),
  }),
  documented({
    id: 'addRule',
    method: 'POST',
    path: '/rules',
    summary: 'Add a rule, at the end by default',
    description: 'Give at most one of `position`, `before` and `after`.',
    command: 'rules add',
    input: z.strictObject(placedRule),
    run: ({ workspace, input: { position, before, after, dryRun, preview, ...rule } }) =>
      addRule(workspace, rule, { position, before, after }, { dryRun, preview }),
  }),
  documented({
    id: 'checkRules',
    method: 'POST',
    path: '/rules/check',
    summary: 'Check which rule applies to a call, without making the call',
    description: 'Give `key`, or `person` and `groups`, to check as another caller.',
    command: 'rules check',
    input: ruleCheckSchema,
    run: ({ gateway, context, input }) => checkRules(gateway, context, input),
  }),
  documented({
    id: 'replaceRule',
    method: 'PUT',
    path: '/rules/{name}',
    summary: 'Replace a rule',
    description: 'Give at most one of `position`, `before` and `after`.',
    command: 'rules replace',
    input: z.strictObject({ ...placedRule, expect: expectationSchema }),
    run: ({ workspace, name, input: { position, before, after, dryRun, preview, expect, ...rule } }) =>
      replaceRule(workspace, name, rule, { position, before, after }, { dryRun, preview, expect }),
  }),
  documented({
    id: 'moveRule',
    method: 'POST',
    path: '/rules/{name}/move',
    summary: 'Move a rule to another position',
    description: 'Give one of `position`, `before` and `after`.',
    command: 'rules move',
    input: placeSchema.extend({ ...previewFields, expect: expectationSchema }),
    run: ({ workspace, name, input: { dryRun, preview, expect, ...place } }) =>
      moveRule(workspace, name, place, { dryRun, preview, expect }),
  }),
  documented({
    id: 'removeRule',
    method: 'DELETE',
    path: '/rules/{name}',
    summary: 'Remove a rule',
    command: 'rules remove',
    input: z.strictObject({
      expect: writtenExpectationSchema,
      ...previewFields,
      // A query holds only text, but the document must call this a boolean, as it does everywhere else.
      dryRun: z.stringbool().optional().meta({ type: 'boolean', description: dryRunField.description }),
    }),
    run: ({ workspace, name, input }) => removeRule(workspace, name, input),
  }),
]
