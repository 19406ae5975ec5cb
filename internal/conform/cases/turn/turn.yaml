id: turn/history
claim: "A session is a conversation: the model is shown the earlier turns."
steps:
  - session: {}
  - { prompt: first question, replies: [text: first answer], settle: succeeded }
  - { prompt: second question, settle: succeeded }
  - { asked: chat, expect: { /texts/user: [first question, second question], /texts/assistant: [first answer] } }
---
id: turn/usage
claim: The tokens that the provider reports are kept per step and summed per session.
steps:
  - session: {}
  - prompt: count
    replies:
      - { calls: [{ name: read, arguments: { path: README.md } }], usage: { input: 100, output: 20 } }
      - { text: done, usage: { input: 300, cached: 120, output: 50, reasoning: 30 } }
    settle: succeeded
  # The server reports cached and reasoning tokens beside the others, not within them.
  - { call: "GET /api/session/{sessionID}/message", expect: { /data/1/tokens: &last { input: 180, output: 20, reasoning: 30, cache: { read: 120, write: 0 } } } }
  - { call: "GET /api/session/{sessionID}", expect: &sum { /data/tokens: { <<: *last, input: 280, output: 40 } } }
  - { await: session.usage.updated, where: *sum }
---
id: turn/title
claim: An untitled session gets its title from the model.
steps:
  - { call: POST /api/session, body: {}, keep: { sessionID: /data/id } }
  - { call: "GET /api/session/{sessionID}", missing: [/data/title] }
  - { replies: [text: Feeding the cat], when: { kind: title, session: $sessionID } }
  - { prompt: "how do I feed a cat?", settle: succeeded }
  - { await: session.renamed, expect: { /data/title: Feeding the cat } }
  - { call: "GET /api/session/{sessionID}", expect: { /data/title: Feeding the cat } }
  - { asked: title, contains: { /last/user: "how do I feed a cat?" } }
---
id: turn/failure/refused
claim: "A request that the provider refuses is not retried: the turn fails with a typed error, and the session stays usable."
steps:
  - session: {}
  - { prompt: hi, replies: [status: 401] }
  - { settle: failed, expect: { /data/error/type: provider.auth, /data/error/status: 401 } }
  - { await: session.step.failed, expect: { /data/error/type: provider.auth } }
  - { asked: chat, expect: { /count: 1 } }
  - { prompt: hi, replies: [status: 400] }
  - { settle: failed, expect: { /data/error/type: provider.invalid-request, /data/error/status: 400 } }
  - { await: session.step.failed, expect: { /data/error/type: provider.invalid-request } }
  - { asked: chat, expect: { /count: 2 } }
  - { prompt: again, settle: succeeded }
  - { call: "GET /api/session/{sessionID}", expect: { /data/outcome: succeeded } }
---
id: turn/interrupt/idle
claim: Interrupting an idle session does nothing, and says so.
steps:
  - session: {}
  - { call: "POST /api/session/{sessionID}/interrupt", expect: { /interrupted: false } }
  - { call: "GET /api/session/{sessionID}/message", expect: { /data: [] } }
