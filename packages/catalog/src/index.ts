export { searchDocument } from './analysis/search-document.ts'
export { isUnspaced, stem } from './analysis/words.ts'
export { bundle, mayReferToFiles, missingSections } from './importers/bundle.ts'
export { openCodeSection, vsCodeSection } from './importers/client-sections.ts'
export { type Draft, emptyDraft, isEmptyDraft } from './importers/draft.ts'
export { type DocumentFormat, draftDocument, formatOf, SERVER_LIST } from './importers/formats.ts'
export { describeMissing, type MissingPart, requireNoNewGaps } from './importers/missing-parts.ts'
export { decodeText, parseAsWritten, parseDocument, withoutFence } from './importers/parse-document.ts'
export { prepareDocument } from './importers/prepare-document.ts'
export { readOverlay } from './importers/read-overlay.ts'
export { draftContent, readResources } from './importers/server-lists.ts'
export { draftToolList } from './importers/tool-list.ts'
export { type Clock, MAX_TIMER_MS, systemClock } from './model/clock.ts'
export type { Edition, EditionKind, Listing, Mark, Skipped, Tool } from './model/edition.ts'
export { markOf } from './model/edition.ts'
export {
  cancelled,
  DocumentError,
  describeError,
  type ErrorCode,
  type FieldProblem,
  hasCode,
  isProgrammingError,
  MissingToolsError,
  messageOf,
  recoverFrom,
  systemCodeOf,
  ToolprismError,
  throwWithPrefix,
  UnreadableRevisionError,
} from './model/errors.ts'
export {
  isExactNumber,
  isText,
  type MemberPath,
  markNumbersAt,
  parseExact,
  parseExactAt,
  rewriteMarked,
  stringifyExact,
  unmarkNumbers,
} from './model/exact-json.ts'
export { reusableIds } from './model/identity.ts'
export {
  asArray,
  asBoolean,
  asObject,
  asString,
  digest,
  getOwn,
  groupBy,
  isObject,
  type JsonObject,
  jsonBytes,
  mapValues,
  withChanges,
  withoutEmptyLists,
  withoutUndefined,
} from './model/json.ts'
export { findMembers, LAST_ITEM, shortValue } from './model/json-members.ts'
export { BYTES_PER_VALUE, countValues, measureJson, weightOf } from './model/json-size.ts'
export { PARSE_STEP_LENGTH, parseInSteps } from './model/json-steps.ts'
export {
  type Manifest,
  newSourceId,
  SET_AT_IMPORT,
  type ServerLocation,
  type SourceLocation,
  type SourceParts,
  type SourceRecord,
  sourceNameOf,
} from './model/manifest.ts'
export {
  durationSchema,
  type FamilyOverride,
  type FixedArguments,
  familyOverrideSchema,
  httpUrlSchema,
  MAX_FILE_SETTING,
  nameSchema,
  rateSchema,
  type SavedView,
  type Scope,
  type SecretVariable,
  type SourceSettings,
  savedViewSchema,
  sourceSettingsSchema,
  type ToolOverride,
  toolOverrideSchema,
  viewNameSchema,
} from './model/manifest-schemas.ts'
export { passableMeta } from './model/meta.ts'
export { MODES, type Mode } from './model/modes.ts'
export {
  BUILT_IN_TOOL_NAMES,
  byName,
  defaultName,
  identifier,
  identityKey,
  snakeCase,
} from './model/names.ts'
export { didYouMean, nearest } from './model/nearest.ts'
export { canonicalJson, nearestDouble } from './model/numbers.ts'
export {
  type HttpOperation,
  isSafeMethod,
  JSON_MEDIA,
  type McpOperation,
  type Operation,
  parameterKey,
  type Scheme,
  type Server,
} from './model/operation.ts'
export { inBatches, pace } from './model/pace.ts'
export {
  excludesTool,
  type FamilyNames,
  includesTool,
  matchesPattern,
  type Patterns,
  withoutLabelPrefix,
} from './model/pattern.ts'
export { PatternList } from './model/pattern-list.ts'
export { patternWarnings } from './model/pattern-warnings.ts'
export { shorten } from './model/prose.ts'
export { formatSize, parseDuration, parseRate, parseSize, type Rate } from './model/quantities.ts'
export { publishedUri, splitPublishedUri } from './model/resource-uri.ts'
export { type Decision, type Rule, ruleSchema, rulesSchema } from './model/rule.ts'
export {
  hasPromptsOrResources,
  type Resource,
  type ServerLimits,
} from './model/server-content.ts'
export { asAbortSignal, type Signal, Stopper } from './model/signal.ts'
export { runAtOnce, runInTurns, type Steps, type Turn } from './model/steps.ts'
export { TurnQueue } from './model/turn-queue.ts'
export { hasUserInfo } from './model/user-info.ts'
export { listFields } from './replies/list-fields.ts'
export type { Callable } from './requests/bind-arguments.ts'
export { type HttpRequest, resolveServer, type ServerAddress } from './requests/build-request.ts'
export type { Presets } from './requests/presets.ts'
export { namedPairs, percentEncode } from './requests/styles.ts'
export { Catalog, countBySource, type FamilyFacts, indexAfter } from './revisions/catalog.ts'
export type { ToolChange } from './revisions/catalog-diff.ts'
export {
  CatalogEditor,
  type EditOptions,
  type Hold,
  type PreviewOptions,
  type Publication,
} from './revisions/catalog-editor.ts'
export type { SuppliedParameters } from './revisions/catalog-presets.ts'
export { CatalogReader } from './revisions/catalog-reader.ts'
export { compileSource } from './revisions/compile-source.ts'
export { blockedTools, diffEditions, type EditionDiff } from './revisions/edition-diff.ts'
export { listingOverride } from './revisions/listing-overrides.ts'
export { namesInUse } from './revisions/reserved-names.ts'
export {
  describeRuleChange,
  diffRules,
  type RuleChange,
  ruleIds,
  ruleText,
} from './revisions/rule-changes.ts'
export { hasTools, offersAnything, type Source, type StoredEdition } from './revisions/source.ts'
export { upgradeEdition } from './revisions/upgrade-edition.ts'
export { hasArgument } from './rules/argument-places.ts'
export { CallerRules } from './rules/caller-rules.ts'
export type { Candidates } from './rules/conditions.ts'
export { UNKNOWN_GROUPS } from './rules/rule-book.ts'
export { ruleProblems, toolAndFamilyNames, toolsOfRules } from './rules/rule-problems.ts'
export type { RuleSet } from './rules/rule-set.ts'
export { LISTED_SCHEMA_BYTES } from './schemas/portable.ts'
export { CatalogSearch } from './search/catalog-search.ts'
export { lessonWords } from './search/lesson-words.ts'
export type { SearchAnswer, SearchRequest } from './search/search-types.ts'
