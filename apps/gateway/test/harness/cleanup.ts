const cleanups = []

/** Runs `cleanup` when the test file ends. The last one added runs first. */
export function atEnd(cleanup) {
  cleanups.push(cleanup)
}

/** One that fails does not stop the others, because the next test file runs in the same process. */
export async function cleanUp() {
  const errors = []
  for (const cleanup of cleanups.splice(0).reverse()) {
    try {
      await cleanup()
    } catch (error) {
      errors.push(error)
    }
  }
  if (errors.length > 0) throw new AggregateError(errors, 'The cleanup after a test file failed.')
}
