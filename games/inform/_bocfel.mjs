// Bocfel, repaired. The repairs reach inside emglken's build of it, so that version is pinned.

import assert from 'node:assert'
import fs from 'node:fs'
import {pathToFileURL} from 'node:url'
import v8 from 'node:v8'

export async function load(bocfelJs) {
    // Node's optimiser would compete with a story's first turns, so leave it only the hottest code.
    v8.setFlagsFromString('--wasm-tiering-budget=20000000')
    countStarts()

    const script = withOurSetUp(fs.readFileSync(bocfelJs, 'utf8'))
        .replaceAll('import.meta.url', JSON.stringify(pathToFileURL(bocfelJs)))
    const {default: start} = await import(`data:text/javascript;base64,${toBase64(script)}`)
    const program = fs.readFileSync(bocfelJs.replace(/js$/, 'wasm'))
    return start({wasmBinary: playingThroughSlips(program)})
}

function toBase64(text) {
    return Buffer.from(text).toString('base64')
}

// Each UNDO or RESTORE loses 3 KB of the stack, so that the 21st would hang. Memory that is never
// touched costs nothing, and this is enough for 40,000 of them in one life.
const stackBytes = 128 * 2 ** 20
const moveToALargeStack = `stackRestore((_malloc(${stackBytes}) + ${stackBytes}) & ~15);`

// The player gets no colours, so a menu like Beyond Zork's must select in reverse video. This build
// reads no options, so its `disable_color` is set where it lies in memory.
const switchColoursOff = 'HEAPU8[115888] = 1;'

// Each of a story's instructions calls these two. They come in wrappers that only the outermost
// call needs, and that took a third of the time.
const unwrapTheHottestCalls = `
    for (const [bare, wrapped] of Asyncify.funcWrappers) {
        if (wrapped === dynCall_v) dynCall_v = bare
        if (wrapped === _emscripten_stack_get_current) stackSave = bare
    }`

function withOurSetUp(script) {
    const ready = 'initRuntime();'
    assert(script.includes(ready))
    const setUp = ready + moveToALargeStack + switchColoursOff + unwrapTheHottestCalls
    const itsName = '\n//# sourceURL=bocfel.js'  // or each stack trace would hold the whole script
    return script.replace(ready, setUp) + itsName
}

// Released stories make two slips that stop Bocfel, and not Frotz or voxam. Each row has the place
// of the WebAssembly that stops there, those bytes, and what to do instead. 01 does nothing.
const slips = [
    // Old Inform libraries read the byte at address -1, as Tryst of Fate does. Read that at 0.
    {at: 0x819b5, stop: '41ee142001104c00', instead: '4100210001010101'},
    // Infidel writes to the header, which it may not. Leave the header as it is.
    {at: 0x769f, stop: '41c2142005104c00', instead: '0101010101010101'},
]

function playingThroughSlips(program) {
    for (const {at, stop, instead} of slips) {
        assert.equal(program.toString('hex', at, at + stop.length / 2), stop)
        program.write(instead, at, 'hex')
    }
    return program
}

// Bocfel tells of no restart, but its start_story() reads the clock each time that it is run.
let timesStarted = 0
function countStarts() {
    const readTheClock = Date.now
    Date.now = () => {
        if (new Error().stack.includes('start_story()')) {
            timesStarted += 1
        }
        return readTheClock()
    }
}

// Bocfel speaks for itself in a window of its own. Only a fatal error there is passed on.
let itsWindow = null
export function amend(update) {
    const itsRock = 4  // the number by which Bocfel knows that window
    itsWindow = update.windows?.find(window => window.rock === itsRock)?.id ?? itsWindow
    if (!update.disable) {
        update.content = update.content?.filter(content => content.id !== itsWindow)
    }
    update.restarted = timesStarted > 1
}

// Bocfel keeps the earlier screens in a chunk of a saved game, and would print them at a restore.
export function withoutHistory(file) {
    const nameAt = at => file.toString('latin1', at, at + 4)
    if (nameAt(8) !== 'IFZS') {
        return file
    }
    let at = 12
    while (at + 8 <= file.length) {
        if (nameAt(at) === 'Bfhs') {
            file.write('    ', at)  // a filler, which every reader skips
        }
        const size = file.readUInt32BE(at + 4)
        at += 8 + size + size % 2
    }
    return file
}
