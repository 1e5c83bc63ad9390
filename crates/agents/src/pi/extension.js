// Written by `interlock install`, which overwrites any change. To remove it: interlock uninstall pi
import { spawn } from "node:child_process"

const HOOK = __HOOK__
const TIMEOUT_SECONDS = __TIMEOUT_SECONDS__
const PASSING_KEYS = ["systemMessage", "replacement", "decision", "reason"]

__CONSULT__

const advice = (error) => `(${error.message}). Ask the user to run: interlock doctor`

export default function (pi) {
  const about = (name, ctx) => ({
    hook_event_name: name,
    session_id: ctx.sessionManager.getSessionId(),
    cwd: ctx.cwd,
    permission_mode: ctx.mode,
    model: ctx.model?.id,
  })
  const call = (name, { toolCallId, toolName, input }, ctx) => ({
    ...about(name, ctx),
    tool_use_id: toolCallId,
    tool_name: toolName,
    tool_input: input,
  })
  const tell = async (event, ctx) => {
    const said = await consult(event)
    if (said.systemMessage) ctx.ui.notify(said.systemMessage, "warning")
    return said
  }
  const report = (event, ctx) => tell(event, ctx).catch(() => {})

  async function isAllowedByPerson(reason, ctx) {
    if (!ctx.hasUI) return false
    await report({ ...about("dialog", ctx), message: reason }, ctx)
    return (await ctx.ui.confirm("interlock: run this call?", reason)) === true
  }

  pi.on("session_start", async (_, ctx) => {
    await report(about("SessionStart", ctx), ctx)
  })

  pi.on("session_shutdown", async ({ reason }, ctx) => {
    if (reason !== "reload") await report(about("SessionEnd", ctx), ctx)
  })

  // A throw stops the call too.
  pi.on("tool_call", async (event, ctx) => {
    const said = await tell(call("tool_call", event, ctx), ctx).catch((error) => {
      throw new Error(`interlock could not judge this call ${advice(error)}`)
    })
    if (said.decision === undefined) return undefined
    if (said.decision === "ask") {
      if (await isAllowedByPerson(said.reason, ctx)) return undefined
      await report(call("tool_refused", event, ctx), ctx)
    }
    return { block: true, reason: said.reason }
  })

  // A script gets `structuredContent` in the place of `content`.
  pi.on("tool_result", async (event, ctx) => {
    const { content, structuredContent, isError } = event
    const result = { ...call("tool_result", event, ctx), is_error: isError, tool_response: { content, structuredContent } }
    try {
      return (await tell(result, ctx)).replacement
    } catch (error) {
      return { content: [{ type: "text", text: `The call ran, but interlock could not check its output ${advice(error)}` }] }
    }
  })
}
