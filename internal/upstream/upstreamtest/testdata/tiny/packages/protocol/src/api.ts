import { schemas } from "@opencode/schema"

const content = (type: string, name: string) => ({ [type]: { schema: { $ref: `#/components/schemas/${name}` } } })

export const document = {
  openapi: "3.1.0",
  info: { title: "opencode", version: "1" },
  paths: {
    "/api/event": {
      get: {
        operationId: "event.subscribe",
        responses: { 200: { description: "Events", content: content("text/event-stream", "EventEncoded") } },
      },
    },
    "/api/session": {
      get: {
        operationId: "session.get",
        parameters: [{ name: "location", in: "query", schema: { type: "object" } }],
        responses: { 200: { description: "A session", content: content("application/json", "Session") } },
      },
    },
  },
  components: { schemas },
}
