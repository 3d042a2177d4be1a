/** All that the console's browser code takes from the server's. Values must come from files that import nothing. */
export type {
  EditionKind,
  FieldProblem,
  Mode,
  Rule,
  SavedView,
  Scheme,
  SourceSettings,
  ToolChange,
} from '@toolprism/catalog'
export type { Outcome, SourceState } from '@toolprism/catalog/store'
export type { ApprovalDetails, ApprovalSummary } from '../../operations/approvals.ts'
export type { OwnConnection } from '../../operations/caller-connections.ts'
export type { RuleCheck } from '../../operations/check-rules.ts'
export { CLIENTS, DEFAULT_SERVER_NAME } from '../../operations/client-configurations.ts'
export type { ClientSetup, Forecast } from '../../operations/connect.ts'
export type { Connection } from '../../operations/connections.ts'
export type { Diagnosis, ListedFinding } from '../../operations/doctor/doctor.ts'
export type { FindingKind } from '../../operations/doctor/finding.ts'
export type { GrantSummary } from '../../operations/grants.ts'
export type { ComingRefresh, RevisionEntry, RollbackReport } from '../../operations/history.ts'
export type { KeySummary } from '../../operations/list-keys.ts'
export type { PersonSummary } from '../../operations/people.ts'
export type { TextChange } from '../../operations/review/edition-texts.ts'
export type { Review } from '../../operations/review/review.ts'
export type { LinePair } from '../../operations/review/side-by-side.ts'
export type { RuleSummary } from '../../operations/rules.ts'
export type { ViewSummary } from '../../operations/saved-views.ts'
export type { ScopePreview } from '../../operations/scope-preview.ts'
export type { SecretSummary } from '../../operations/secrets.ts'
export type { SourceLogEntry } from '../../operations/source-log.ts'
export type { SourceSummary } from '../../operations/sources.ts'
export { matches } from '../../operations/text-filter.ts'
export type { CallEntry, Series, UsageRow } from '../../operations/usage.ts'
export type { ChangeReport, SourceReport } from '../../sources/changes/change-report.ts'
export { describeGain, type ToolGain } from '../../sources/changes/describe-gain.ts'
export type { SourceProblem } from '../../sources/changes/source-advice.ts'
export type { WaitingChange } from '../../sources/changes/waiting-change.ts'
export type { ConsoleEntry } from '../oauth/console-sign-in.ts'
export type { Choices, Me } from './console-api.ts'
export type { Costs, FamiliesPage, FamilyCard, FamilyPage } from './family-pages.ts'
export type { Loading } from './perspective.ts'
export type { ScopeName } from './scope-names.ts'
export type { SourcePage } from './source-page.ts'
export type { SentRequest, TestCall, TestScript } from './test-call.ts'
export type { SearchEntry, SearchPage, ToolEntry, ToolPage, ToolsPage, ViewPage } from './tool-pages.ts'
