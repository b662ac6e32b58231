// An engine of emglken's, speaking GlkOte on stdin and stdout:
//     node _emglken.mjs ENGINE_JS SEED [ARGUMENT...] STORY
//
// emglken's own command takes no seed, so this starts its build of Bocfel or Glulxe directly, and
// gives it a display, files, dice and a clock. None of emglken's dependencies is loaded.

import crypto from 'node:crypto'
import fs from 'node:fs'
import os from 'node:os'
import readline from 'node:readline'
import {pathToFileURL} from 'node:url'
import v8 from 'node:v8'

import * as bocfel from './_bocfel.mjs'

const [engineJs, seed, ...engineArguments] = process.argv.slice(2)
const story = engineArguments.at(-1)
const isBocfel = engineJs.includes('bocfel')

const display = {
    init(engine) {
        readline.createInterface({input: process.stdin}).on('line', line => {
            const event = JSON.parse(line)
            if (event.type === 'specialresponse') {
                event.value = {filename: event.value}
            }
            engine.accept(event)
        })
    },
    update(update) {
        // When no input is wanted, emglken says nothing, which to GlkOte means "as before".
        update.input ??= []
        if (isBocfel) {
            bocfel.amend(update)
        }
        const hasEnded = update.disable
        process.stdout.write(`${JSON.stringify(update)}\n`, () => {
            if (hasEnded) {
                process.exit(0)
            }
        })
    },
}

const folders = {
    storyfile: process.cwd(),
    system_cwd: process.cwd(),
    working: process.cwd(),
    temp: os.tmpdir(),
}
const files = {
    async: true,
    get_dirs: () => folders,
    set_storyfile_dir: () => folders,
    exists: path => fs.existsSync(path),
    read: path => fs.existsSync(path) ? bocfel.withoutHistory(fs.readFileSync(path)) : null,
    delete: path => fs.rmSync(path, {force: true}),
    write(contents) {
        for (const [path, data] of Object.entries(contents)) {
            fs.writeFileSync(path, data)
        }
    },
}

// Bocfel seeds its dice from the system's. So does Glulxe, if a story asks for true chance.
function seedTheSystemsDice() {
    let throws = 0
    crypto.randomFillSync = bytes => {
        throws += 1
        const hash = crypto.createHash('shake256', {outputLength: bytes.length})
        bytes.set(hash.update(`${seed} ${throws}`).digest())
        return bytes
    }
}

// A story may print the time, or seed its dice with it, and then no run of it would replay. So the
// clock starts at a moment that the seed picks. It moves on when read, as a story may wait for it.
function seedTheClock() {
    const msInASecond = 1000
    const secondsInAYear = 365 * 24 * 60 * 60
    let now = Date.UTC(2025, 0, 1) + Number(seed) % secondsInAYear * msInASecond
    Date.now = () => {
        now += msInASecond
        return now
    }
    process.env.TZ = 'UTC'
}

// A story that misuses the display makes emglken panic. It prints where, then why, and then pages
// that help nobody. The adapter quotes the last line of stderr, so stop after the reason.
let hasPanicked = false
function printError(line) {
    fs.writeSync(process.stderr.fd, `${line}\n`)
    if (hasPanicked) {
        process.exit(1)
    }
    hasPanicked = line.includes('panicked at')
}

// Node's own report would end on its version number.
process.on('uncaughtException', error => {
    printError(error.message)
    process.exit(1)
})

async function loadGlulxe() {
    // Node optimises Glulxe only between turns, so a heavy first turn would take twice as long.
    // Optimising it beforehand takes a second, which is worth it for stories of Inform 7's size.
    const largeStoryBytes = 512 * 1024
    if (fs.statSync(story).size > largeStoryBytes) {
        v8.setFlagsFromString('--no-liftoff')
    }

    const {default: load} = await import(pathToFileURL(engineJs))
    return load()
}

seedTheSystemsDice()
seedTheClock()
console.error = printError
const engine = isBocfel ? await bocfel.load(engineJs) : await loadGlulxe()
engine.start({arguments: engineArguments, GlkOte: display, Dialog: files})
