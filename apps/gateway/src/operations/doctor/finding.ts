export type FindingKind =
  | 'source'
  | 'first_page_only'
  | 'search_without_call'
  | 'weak_description'
  | 'not_found_by_summary'
  | 'near_duplicate'

export interface Finding {
  kind: FindingKind
  subject: string
  problem: string
  advice: string
}
