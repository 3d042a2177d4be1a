// The licences of the libraries that the build copies into dist/. Most of them ask that their text goes with each copy.
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'

const PACKAGE_FOLDER = /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/
/** A library that was itself bundled, such as the MCP SDK, names the libraries in it only in these comments. */
const EMBEDDED = /(?<=^\/\/(#region)? \S*)node_modules\/(?!\.pnpm)(@[^/]+\/)?[^/]+(?=\/\S+$)/gm
const LEGAL_FILE = /^(licen[cs]e|copying|notice|third.?party)/i
const LICENCE_IN_README = /^#+ licen[cs]e\b[\s\S]*/im

/**
 * @param {string[]} files Every source file that went into the build.
 * @returns {string}
 */
export function thirdPartyNotices(files) {
  const ofLibraries = files.filter((file) => PACKAGE_FOLDER.test(file) && existsSync(file))
  const folders = ofLibraries.flatMap((file) => [PACKAGE_FOLDER.exec(file)[0], ...embeddedIn(file)])
  const libraries = [...new Set(folders.map((folder) => resolve(folder)))].map(readLibrary)
  const notices = libraries.map((library) => {
    const { name, version, license, text } = library
    return `${name} ${version} (${license})\n\n${text || withoutOwnText(library, libraries)}`
  })
  const heading = 'The files in this folder include code from these libraries.'
  return `${[heading, ...new Set(notices.sort())].join(`\n\n${'='.repeat(80)}\n`)}\n`
}

/** The installed copy of each gives the licence. The build fails if there is none. */
function embeddedIn(file) {
  return readFileSync(file, 'utf8').match(EMBEDDED) ?? []
}

function readLibrary(folder) {
  const read = (file) => readFileSync(join(folder, file), 'utf8').trim()
  const textsOf = (pattern) =>
    readdirSync(folder)
      .filter((file) => pattern.test(file))
      .map(read)
  const inReadme = () => LICENCE_IN_README.exec(textsOf(/^readme\.md$/i).join())?.[0] ?? ''
  const text = textsOf(LEGAL_FILE).join('\n\n') || (/copyright/i.test(inReadme()) ? inReadme() : '')
  return { ...JSON.parse(read('package.json')), text }
}

/** For a library that only names its licence. The build fails unless another one gives that licence's text. */
function withoutOwnText({ name, license, author }, libraries) {
  const other = libraries.find((library) => library.license === license && library.text)
  if (!other) throw new Error(`${name} is bundled, and the text of its licence (${license}) is nowhere.`)
  const holder = author?.name ?? author ?? `the authors of ${name}`
  return `Copyright ${holder}. The terms are those of the ${license} licence, printed in this file for ${other.name}.`
}
