// Stands in for a model provider, and gives the replies below in turn.
const replies = REPLIES
const chunk = (choice) => `data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\n`
function fetch() {
  const delta = replies.shift() ?? { content: "ok" }
  const end = { delta: {}, finish_reason: delta.tool_calls ? "tool_calls" : "stop" }
  return new Response(chunk({ delta }) + chunk(end) + "data: [DONE]\n\n", { headers: { "content-type": "text/event-stream" } })
}
export default {
  id: "model",
  async setup() {
    const server = Bun.serve({ hostname: "127.0.0.1", port: MODEL_PORT, fetch })
    return () => server.stop()
  },
}
