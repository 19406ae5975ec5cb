// Runs one turn with the generated client, and reads the files that its arguments name.
import { client } from "./generated/client.gen.js"
import { eventSubscribe, fsRead, sessionCreate, sessionMessageList, sessionPrompt } from "./generated/sdk.gen.js"
import type { V2Event, V2EventTagged } from "./generated/types.gen.js"

declare const process: { env: Record<string, string>; argv: string[] }

client.setConfig({ baseUrl: process.env.OPENCODE_URL, auth: "opencode:" + process.env.OPENCODE_PASSWORD })
const throwOnError = true

// A plugin's event has any type that starts with "rpc.", which TypeScript cannot tell from the others.
const isTagged = (event: V2Event): event is V2EventTagged => !event.type.startsWith("rpc.")

async function follow(sessionID: string) {
  const stop = new AbortController()
  const { stream } = await eventSubscribe({ signal: stop.signal, sseMaxRetryAttempts: 1 })
  try {
    for await (const event of stream) {
      if (!isTagged(event)) continue
      switch (event.type) {
        case "server.connected":
          // From here on no event is missed.
          await sessionPrompt({ path: { sessionID }, body: { text: "Hello" }, throwOnError })
          break
        case "session.text.delta": {
          const delta: string = event.data.delta
          // @ts-expect-error: only other events have this.
          event.data.error
          if (event.data.sessionID === sessionID) console.log("delta:", delta)
          break
        }
        case "session.execution.failed":
          if (event.data.sessionID === sessionID) throw new Error(event.data.error.message)
          break
        case "session.execution.succeeded":
          if (event.data.sessionID === sessionID) return
      }
    }
    throw new Error("the stream ended before the turn did")
  } finally {
    stop.abort()
  }
}

const session = (await sessionCreate({ body: { title: "hey-api" }, throwOnError })).data.data
await follow(session.id)

const messages = await sessionMessageList({ path: { sessionID: session.id }, query: { order: "asc" }, throwOnError })
for (const message of messages.data.data) {
  if (message.type === "user") console.log("user:", message.text)
  if (message.type !== "assistant") continue
  for (const part of message.content) if (part.type === "text") console.log("assistant:", part.text)
}

for (const path of process.argv.slice(2)) {
  // Without parseAs the client would go by the media type, and parse a file whose name ends in .json.
  const file = await fsRead({ path: { path }, parseAs: "blob", throwOnError })
  console.log(`${path}:`, await file.data.text())
}
