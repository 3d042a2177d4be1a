/** The English words by which an operation says that it changes something, or that it only reads. */

function words(text: string): ReadonlySet<string> {
  return new Set(text.trim().split(/\s+/))
}

/** Verbs that give an order whatever noun follows them. */
export const TAKE_ANY_OBJECT = words(`
  add clear create delete destroy disable edit enable erase flush insert modify purge put remove replace
  reset save send set terminate wipe write`)

/** Verbs of change that are seldom nouns or adjectives. */
export const PLAIN_VERBS = words(`
  abort accept activate add allocate append approve assign associate attach cancel confirm create deactivate
  deallocate deauthenticate deauthorize decline decrement delete deprovision deregister destroy detach
  disable disassociate disconnect dismiss enable enroll erase evict finalize increment insert invalidate
  kick kill logoff logout modify optin optout poweroff poweron purge put reactivate reboot rebuild redeliver
  regenerate reindex reject remove rename renew resend reset restart revoke send shutdown signout submit
  subscribe suspend terminate toggle turnoff turnon unarchive unassign unban unblock undelete undeploy
  unfollow uninstall unlink unlock unmute unpin unpublish unregister unset unshare unstar unsubscribe
  unsuspend untag unwatch upsert wipe`)

/** Verbs of change that are also nouns. They count before an object, if nothing says that the operation reads. */
export const LIKELY_VERBS = words(`
  apply authorize ban change clear close deploy edit execute flush grant install invite join launch leave
  lock move mute patch pause provision publish refresh register reload replace restore resume retry revert
  rollback rotate run save set start stop trigger update upgrade upload write`)

/** More often nouns or adjectives. They count only before "a" or "the". */
export const POSSIBLE_VERBS = words(`
  archive assume block book bundle buy charge configure connect copy drop end exchange expire failover
  follow forward import initiate issue like link mark merge migrate open pay pin place post promote purchase
  push record redeem refund release reserve sell share star switch sync tag transfer vote withdraw`)

/** These only add something, as a POST does. Any other change is marked destructive. */
export const ADDING_VERBS = words(`
  add allocate append assume book connect copy create enroll insert invite join open post register send
  share submit subscribe tag upload`)

export const READING_VERBS = words(`
  browse calculate check count decode describe display download enumerate estimate fetch find get list
  lookup obtain poll preview query read retrieve return scan search select show simulate validate view`)

/** After a word that may be a verb, these show that it is not: "stop times", "update history". */
export const READING_NOUNS = words(`
  analytics area areas availability count counts date dates detail details eligibility estimate events fee
  feed fees history info information list log logs metrics options point points policies preview progress
  query rate rates reasons report reports requests result results schedule schedules search statistics stats
  status summary time times types url`)

export const DETERMINERS = words('a an the all any one this your my multiple existing new specified')

export const PREPOSITIONS = words('and at by for from in near of on or per to with within')
