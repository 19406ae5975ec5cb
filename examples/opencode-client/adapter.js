// Drives the Promise client of @opencode/client. The protocol is in docs/scenarios.md.
import { once } from "node:events"
import { createInterface } from "node:readline"
import { OpenCode } from "@opencode/client"

// The client needs this, and Node 20 lacks it.
Promise.withResolvers ??= () => {
  const resolvers = {}
  resolvers.promise = new Promise((resolve, reject) => Object.assign(resolvers, { resolve, reject }))
  return resolvers
}

const say = (line) => console.log(JSON.stringify(line))
const [line] = await once(createInterface({ input: process.stdin }), "line")
const { url, password, operation, input, allPages } = JSON.parse(line)

const client = OpenCode.make({ baseUrl: url, headers: { authorization: "Basic " + btoa("opencode:" + password) } })
// Most methods are named as their operations are.
const renamed = {
  "experimental.session.instructions.entry.put": "session.instructions.entry.put",
  "fs.read": "file.read",
  "server.experimental.persistentPty.update": "experimental.persistentPty.update",
  "session.message.list": "message.list",
}
const method = (renamed[operation] ?? operation).split(".").reduce((group, name) => group?.[name], client)

async function call() {
  if (allPages) return { unsupported: "the client has no pager" }
  if (typeof method !== "function") return { unsupported: "the client has no such method" }
  if (operation === "event.subscribe") {
    for await (const event of method()) say({ event })
    return { end: true }
  }
  const result = await method({ ...input.path, ...input.query, ...input.headers, ...input.body })
  return { result: operation === "fs.read" ? Buffer.from(result).toString("base64") : (result ?? null) }
}

say(await call().catch((error) => ({ error: { message: error.message, tag: error._tag, status: error.cause?.status } })))
