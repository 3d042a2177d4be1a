/** The English words by which an operation says that it changes something, or that it only reads. */

function words(text: string): ReadonlySet<string> {
  return new Set(text.trim().split(/\s+/))
}

/** Verbs of change that are seldom nouns or adjectives. */
export const PLAIN_VERBS = words(`
  abort accept activate add allocate append approve assign associate attach cancel clear confirm create
  deactivate deallocate deauthenticate deauthorize decline decommission decrement del delete deprovision
  deregister destroy detach disable disassociate discard disconnect dismiss enable enqueue enroll erase
  evict expunge finalize flush increment insert invalidate kick kill logoff logout modify optin optout
  overwrite poweroff poweron prune purge put reactivate reassign reboot rebuild recreate redeliver
  regenerate reindex reinstall reject remove rename renew reopen requeue rerun resend reset restart resubmit
  revoke rm send shutdown signout submit subscribe suspend terminate toggle truncate turnoff turnon
  unarchive unassign unban unblock undelete undeploy undo unfollow uninstall unlike unlink unlock unmount
  unmute unpause unpin unpublish unregister unset unshare unstar unsubscribe unsuspend untag unwatch upsert
  wipe`)

/** Verbs of change that are sometimes nouns. They count if nothing says that the operation reads. */
export const LIKELY_VERBS = words(`
  acknowledge apply buy cleanup clone configure downgrade downvote edit execute expire halt initialize
  initiate install migrate mute pause promote publish redeem refresh register reload replace resize restore
  resume retry revert rollback rotate save signup update upgrade upvote void withdraw write`)

/** Often nouns. They count before any object ("stop hive"), but after one only if it is common ("server stop"). */
export const VERBS_OR_NOUNS = words(`
  archive authorize ban change close copy deploy drop follow grant import invite join launch leave like lock
  mark merge move patch pay provision purchase refund reserve run sell set start stop sync transfer trigger
  upload vote`)

/** Mostly nouns or adjectives. They count only before "a", "the" or a common object: "place order". */
export const SELDOM_VERBS = words(`
  assume block book charge complete connect deposit empty end exchange failover forward issue link make open
  pin place post push record release scale share star switch tag`)

/** What the verbs of change are most often applied to. */
export const COMMON_OBJECTS = words(`
  account all appointment bet bid booking cache call card cart cluster comment container customer database
  db device file flight folder funds instance invoice item job member message money order password payment
  post process project record refund room seat server service session subscription table task ticket token
  trade trash user vm webhook`)

/** These give an order whatever noun follows them: "delete history", "set status". */
export const TAKE_ANY_OBJECT = words(`
  add clear create delete destroy disable edit enable erase flush insert modify prune purge put remove
  replace reset save send set terminate truncate wipe write`)

/** These only add something, as a POST does. Any other change is marked destructive. */
export const ADDING_VERBS = words(`
  add allocate append assume book clone connect copy create enqueue enroll insert invite join open post
  register send share signup submit subscribe tag upload`)

export const READING_VERBS = words(`
  browse calculate check count decode describe display download enumerate estimate fetch find get list
  lookup obtain poll preview query read retrieve return scan search select show simulate validate view`)

/** Reading verbs that also name things which can be changed, as in `search_delete`. */
export const READING_VERBS_OR_NOUNS = words('download list poll query return scan search view')

/** After a verb, these ask about the change: "cancel reasons", "reindex status". */
export const FACTS = words(`
  analytics availability count counts date dates detail details eligibility estimate fee fees history info
  information methods metrics options overview policies policy progress quote reason reasons result results
  state statistics stats status summary time times types url`)

/** After a word that is often a noun, these show that it is one: "merge requests", "deploy keys". */
export const RECORDS = words(`
  area areas balance entries events feed keys limit limits list log logs notes off period periods point
  points price prices query rate rates report reports request requests runs schedule schedules search`)

/** Before a word that may be a verb, these show that it is no order: "last update", "can delete". */
export const QUALIFIERS = words(`
  after allow auto available before can current for has is last latest next of on pending recent should
  since soft to`)

export const DETERMINERS = words('a an the all any one this your my multiple existing new specified')

export const PREPOSITIONS = words('about and at by for from in near of on or per since that to with within')
