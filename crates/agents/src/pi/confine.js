// Added by `interlock install --confine`, which overwrites any change. It has each command start confined.
import { existsSync } from "node:fs"

const { BASH_ENV, ZDOTDIR } = __VARIABLES__

// pi gives each command its own environment.
export default function (pi) {
  pi.on("tool_call", ({ toolName }, ctx) => {
    if (toolName !== "bash") return
    if (!existsSync(BASH_ENV)) {
      throw new Error("interlock could not confine this command. Ask the user to run: interlock install --confine")
    }
    const { env } = process
    if (env.BASH_ENV && env.BASH_ENV !== BASH_ENV) env.INTERLOCK_BASH_ENV = env.BASH_ENV
    // A bash of the first level may take itself for a remote shell, and skip BASH_ENV.
    if (!(Number(env.SHLVL) > 0)) env.SHLVL = "1"
    Object.assign(env, { BASH_ENV, ZDOTDIR, INTERLOCK_START: ctx.cwd })
  })
}
