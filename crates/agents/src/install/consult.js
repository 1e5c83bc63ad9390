// Gives the hook's answer. Every way of not getting one is an error.
function consult(event) {
  return new Promise((answer, fail) => {
    const input = JSON.stringify(event)
    const hook = spawn(HOOK[0], HOOK.slice(1), { cwd: "/", stdio: ["pipe", "pipe", "ignore"] })
    const timer = setTimeout(() => {
      hook.kill("SIGKILL")
      fail(new Error(`no answer in ${TIMEOUT_SECONDS} s`))
    }, TIMEOUT_SECONDS * 1000)
    const output = []
    hook.on("error", (error) => {
      clearTimeout(timer)
      fail(error)
    })
    hook.on("close", (status, signal) => {
      clearTimeout(timer)
      try {
        answer(understand(Buffer.concat(output).toString(), signal ?? status))
      } catch (error) {
        fail(error)
      }
    })
    hook.stdout.on("data", (chunk) => output.push(chunk))
    // How a hook that stopped reading has ended says more than the broken pipe.
    hook.stdin.on("error", () => {}).end(input)
  })
}

function understand(output, ending) {
  const said = JSON.parse(output || "{}")
  if (said.decision === "deny") return said
  if (ending !== 0) throw new Error(`it ended with ${ending}`)
  if (said.constructor === Object && Object.keys(said).every((key) => PASSING_KEYS.includes(key))) return said
  throw new Error("its answer has an unknown shape")
}
