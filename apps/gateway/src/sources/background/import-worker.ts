/** The entry of the thread that `runJobInThread` starts. */

import { systemClock } from '@toolprism/catalog'
import { countingIn } from '../../workers/delay-exit.ts'
import { answerInThread } from '../../workers/thread.ts'
import type { ThreadInput } from './import-jobs.ts'
import { performJob } from './perform-job.ts'

void answerInThread(({ job, delays }: ThreadInput) =>
  performJob(job, { clock: systemClock, delayExit: countingIn(delays) }),
)
