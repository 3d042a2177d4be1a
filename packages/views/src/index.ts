export { parseArguments } from './agent-arguments.ts'
export {
  CLIENT_PROFILES,
  type ClientIdentity,
  type ClientProfile,
  clientProfileSchema,
} from './client-profiles.ts'
export { type FamilySummary, listFamilies, tokensOf } from './family-list.ts'
export { describeTool, findTools, resultOf, type SearchResult, toolNamed } from './find-tools.ts'

export { Pages } from './pages.ts'
export { scopeOfNames, splitNames } from './scope.ts'
export { Selection } from './selection.ts'
export { errorResult, type Session, type ToolCall, View, type ViewHost, type ViewServices } from './view.ts'
export {
  type PlanSettings,
  planView,
  savedViews,
  selectionFor,
  type ViewAddress,
  type ViewPlan,
} from './view-plan.ts'
