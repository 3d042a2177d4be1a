/** Whether an http or https URL has a user or a password before its host. */
export function hasUserInfo(url: string): boolean {
  return /^https?:\/\/[^/?#]*@/i.test(url)
}
