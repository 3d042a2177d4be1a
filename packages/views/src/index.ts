export { MAX_RESULTS, parseArguments, searchArguments } from './agent-arguments.ts'
export { scopesOf, selectionFor } from './caller-selection.ts'
export {
  CLIENT_PROFILES,
  type ClientIdentity,
  type ClientProfile,
  clientProfileSchema,
} from './client-profiles.ts'
export type { Answers, ClientUser, Question, QuestionMode, QuestionRound, RoundInput } from './client-user.ts'
export { ContentAccess, whyNotServed } from './content-access.ts'
export { type ContentList, contentFingerprints, listContent } from './content-lists.ts'
export { type FamilySummary, listFamilies, tokensOf } from './family-list.ts'
export {
  describeTool,
  type FoundTools,
  findTools,
  type ToolDescription,
  type ToolQuery,
} from './find-tools.ts'
export { calledTool, findCalledTool, isBuiltInName, requireTool, toolNamed } from './imported-tools.ts'
export { Pages } from './pages.ts'
export { inspectView, savedViewsWith, scopeOfViewNamed } from './saved-views.ts'
export { NO_TOOLS, permits, scopeOfNames, splitNames } from './scope.ts'
export { SCRIPT_TOOL, SCRIPTS_OFF, type ScriptRequest, scriptArguments } from './script-tool.ts'
export { searchResults } from './search-results.ts'
export { Selection } from './selection.ts'
export { errorResult, type Introduction, View } from './view.ts'
export type {
  CallOptions,
  ContentRequest,
  HostedPlan,
  ProgressiveSession,
  ToolCall,
  ViewHost,
} from './view-host.ts'
export {
  MODES_WITH_ROUTES,
  matchRoute,
  type PlanSettings,
  planView,
  selectionAt,
  type ViewAddress,
  type ViewPlan,
} from './view-plan.ts'
export { standInFor } from './whole-source.ts'
