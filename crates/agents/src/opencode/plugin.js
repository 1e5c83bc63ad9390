// Written by `interlock install`, which overwrites any change. To remove it: interlock uninstall opencode
import { spawn } from "node:child_process"
import { statSync } from "node:fs"
import { dirname, resolve } from "node:path"

const HOOK = __HOOK__
const TIMEOUT_SECONDS = __TIMEOUT_SECONDS__
const PASSING_KEYS = ["systemMessage", "replacement"]

__CONSULT__

// Given anything but a folder, opencode's grep searches the folder around it.
function searchedInstead(path) {
  try {
    if (statSync(path).isDirectory()) return undefined
  } catch {}
  return dirname(path)
}

// opencode skips a plugin, without a word, if its set-up throws or it exports anything but functions.
export const Interlock = async ({ directory, client }) => {
  let settings = {}
  const parents = new Map()
  const started = new Set()
  const running = new Set()

  const root = (session) => (parents.has(session) ? root(parents.get(session)) : session)
  const adopt = (child, parent) => {
    if (root(parent) !== child && !started.has(child)) parents.set(child, root(parent))
  }
  const about = (name, session) => ({ hook_event_name: name, session_id: root(session), cwd: directory })
  const call = (name, { tool, sessionID, callID }, args) => ({
    ...about(name, sessionID),
    tool_use_id: callID,
    tool_name: tool,
    tool_input: args,
    shell: settings.shell,
    mcp_servers: Object.keys(settings.mcp ?? {}),
    searched_folder: tool === "grep" ? searchedInstead(resolve(directory, String(args?.path ?? ""))) : undefined,
  })
  const warn = async (message) => client.tui.showToast({ body: { message, variant: "warning" } })
  // An error here would make opencode call a tool that has run a failure.
  const report = (event) =>
    consult(event)
      .then((said) => {
        // opencode goes on with the very object that it showed us.
        if (said.replacement) Object.assign(event.tool_response, said.replacement)
        if (said.systemMessage) warn(said.systemMessage).catch(() => {})
      })
      .catch(() => {})

  return {
    config: async (loaded) => {
      settings = loaded
    },

    // Only a throw stops a call, and nothing that is returned can approve one.
    "tool.execute.before": async (input, { args }) => {
      const said = await consult(call("tool.execute.before", input, args)).catch((error) => {
        throw new Error(`interlock could not judge this call (${error.message}). Ask the user to run: interlock doctor`)
      })
      if (said.systemMessage) warn(said.systemMessage).catch(() => {})
      if (said.decision === "deny") throw new Error(said.reason)
      running.add(input.callID)
      // A subagent that is resumed is not created again.
      if (input.tool === "task" && args.task_id) adopt(args.task_id, input.sessionID)
    },

    "tool.execute.after": async (input, output) => {
      running.delete(input.callID)
      await report({ ...call("tool.execute.after", input, input.args), tool_response: output })
    },

    event: async ({ event: { type, properties } }) => {
      const { info, part } = properties ?? {}
      if (type === "session.created" && info.parentID) {
        adopt(info.id, info.parentID)
      } else if (type === "session.created") {
        started.add(info.id)
        await report(about("SessionStart", info.id))
      } else if (type === "message.part.updated" && part.state?.status === "error" && running.delete(part.callID)) {
        await report({ ...call("tool.execute.error", part, part.state.input), error: part.state.error })
      }
    },

    dispose: async () => {
      await Promise.all([...started].map((session) => report(about("SessionEnd", session))))
    },
  }
}
