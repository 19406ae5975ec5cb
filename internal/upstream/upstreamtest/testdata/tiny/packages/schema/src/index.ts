export const schemas = {
  Event: {
    type: "object",
    properties: { type: { type: "string" } },
  },
  EventEncoded: {
    type: "string",
    contentMediaType: "application/json",
  },
  Session: {
    type: "object",
    properties: { id: { type: "string" } },
    required: ["id"],
  },
}
