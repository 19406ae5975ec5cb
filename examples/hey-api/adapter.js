// Drives a client that @hey-api/openapi-ts generates from the export, with its default options.
// The protocol is in docs/scenarios.md.
import { once } from "node:events"
import { createInterface } from "node:readline"
import { client } from "./generated/client.gen.js"
import * as sdk from "./generated/sdk.gen.js"

const say = (line) => console.log(JSON.stringify(line))
const [line] = await once(createInterface({ input: process.stdin }), "line")
const { url, password, operation, input, allPages } = JSON.parse(line)

client.setConfig({ baseUrl: url, auth: "opencode:" + password })
const method = sdk[operation.replace(/\.(.)/g, (_, letter) => letter.toUpperCase())]

async function call() {
  if (allPages) return { unsupported: "the client has no pager" }
  if (operation === "pty.connect") return { unsupported: "the client opens no WebSocket" }
  if (!method) return { unsupported: "the client has no such method" }
  if (operation === "event.subscribe") {
    for await (const event of (await method()).stream) say({ event })
    return { end: true }
  }
  const bytes = operation === "fs.read"
  const { data, error, response } = await method({ ...input, ...(bytes && { parseAs: "arrayBuffer" }) })
  if (error !== undefined) {
    return { error: { message: error.message ?? JSON.stringify(error), tag: error._tag, status: response?.status } }
  }
  return { result: bytes ? Buffer.from(data).toString("base64") : (data ?? null) }
}

say(await call().catch((error) => ({ error: { message: String(error) } })))
