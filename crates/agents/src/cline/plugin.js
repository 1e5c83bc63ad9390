// Written by `interlock install`, which overwrites any change. To remove it: interlock uninstall cline
import { spawn } from "node:child_process"
import { writeSync } from "node:fs"

const HOOK = __HOOK__
// After 3 s Cline goes on without us.
const TIMEOUT_SECONDS = Math.min(__TIMEOUT_SECONDS__, 2.5)
const PASSING_KEYS = ["systemMessage", "replacement", "decision", "reason"]

__CONSULT__

const advice = (error) => `(${error.message}). Try again, or ask the user to run: interlock doctor`

// Each session has a copy of this module.
let session = {}
// The calls that we did not stop, each with the reason if a person was to be asked. Cline may restart an idle plugin.
const passed = new Map()
// Cline reports a skipped call too, with the reason as its error.
const reasons = new Set()
const skip = (reason) => {
  reasons.add(reason)
  return { skip: true, reason }
}
const keyOf = ({ snapshot, toolCall }) => `${snapshot.agentId} ${toolCall.toolCallId}`

// Cline discards what a plugin logs to the console.
function show(message) {
  try {
    writeSync(2, `${message}\n`)
  } catch {}
}

async function tell(name, more) {
  const said = await consult({ hook_event_name: name, ...session, ...more })
  if (said.systemMessage) show(said.systemMessage)
  return said
}

const call = ({ toolCall, input }) => ({
  tool_use_id: toolCall.toolCallId,
  tool_name: toolCall.toolName,
  tool_input: input,
  model: toolCall.metadata?.toolSource?.modelId,
})

// Cline starts these without a shell, and so without the wrapper.
const skipsShell = ({ toolCall, input }) =>
  toolCall.toolName === "run_commands" && [input, input?.commands].flat().some((command) => command?.args)

// Cline runs the call after a throw, so no hook may throw.
export default {
  name: "interlock",
  manifest: { capabilities: ["hooks"] },

  setup(_, ctx) {
    session = { session_id: ctx.session?.sessionId, cwd: ctx.cwd ?? ctx.workspaceInfo?.rootPath }
    ctx.onDispose?.(() => tell("SessionEnd").catch(() => {}))
    return tell("SessionStart").catch(() => {})
  },

  hooks: {
    async beforeTool(context) {
      try {
        if (process.env.INTERLOCK_CONFINE && skipsShell(context)) {
          return skip("interlock cannot confine a command that has `args`. Send it as one string.")
        }
        const said = await tell("beforeTool", call(context))
        if (![undefined, "ask"].includes(said.decision)) return skip(said.reason ?? "interlock did not let this through.")
        passed.set(keyOf(context), said.reason)
        if (said.decision === undefined) return undefined
        // Cline's question has no place for it.
        show(said.reason)
        return { policy: { autoApprove: false } }
      } catch (error) {
        return skip(`interlock could not judge this call ${advice(error)}`)
      }
    },

    async afterTool(context) {
      const { result } = context
      try {
        const reason = passed.get(keyOf(context))
        const wasPassed = passed.delete(keyOf(context))
        // Three errors in a row would end the run.
        if (result.isError && reasons.has(result.output?.error)) return { result: { ...result, isError: false } }
        const outcome = { is_error: result.isError, is_skipped: result.isError && !wasPassed, tool_response: result.output }
        const said = await tell("afterTool", { ...call(context), ...outcome })
        if (said.replacement) {
          return { result: { ...result, output: said.replacement.output }, appendContext: said.replacement.note }
        }
        return result.isError && reason ? { appendContext: reason } : undefined
      } catch (error) {
        return { result: { ...result, output: `The call ran, but interlock could not check its output ${advice(error)}` } }
      }
    },
  },
}
