// Stands in for a model provider, and gives the replies below in turn.
const replies = REPLIES
async function fetch(request) {
  const { model, stream_options } = await request.json()
  const head = { id: "chatcmpl-1", object: "chat.completion.chunk", created: Math.floor(Date.now() / 1000), model }
  const delta = replies.shift() ?? { content: "ok" }
  const choice = (delta, finish_reason) => ({ choices: [{ index: 0, delta, finish_reason }] })
  const chunks = [choice(delta, null), choice({}, delta.tool_calls ? "tool_calls" : "stop")]
  if (stream_options?.include_usage) {
    head.usage = null
    chunks.push({ choices: [], usage: { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 } })
  }
  const body = chunks.map((chunk) => `data: ${JSON.stringify({ ...head, ...chunk })}\n\n`).join("")
  return new Response(body + "data: [DONE]\n\n", { headers: { "content-type": "text/event-stream" } })
}
export default {
  id: "model",
  async setup() {
    const server = Bun.serve({ hostname: "127.0.0.1", port: MODEL_PORT, fetch })
    return () => server.stop()
  },
}
