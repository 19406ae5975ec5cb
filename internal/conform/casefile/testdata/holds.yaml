id: holds/absence
claim: An event that a step took, or another session's, does not count against an absence.
steps:
  - { session: {}, as: other }
  - { call: "DELETE /api/session/{sessionID}", path: [$other] }
  - session: {}
  - { call: "PATCH /api/session/{sessionID}", body: { title: new } }
  - await: session.renamed
  - absent: session.renamed
  - { absent: session.deleted, of: $sessionID }
  - call: GET /api/session/{sessionID}
    expect: { /data/location/directory: $dir }
    expectHeaders: { Content-Type: application/json, X-Nothing: "" }
---
id: holds/names-are-not-expanded-twice
claim: A dollar sign that a server sends back stays one.
steps:
  - { session: { title: "$$dir costs $$5" }, keep: { title: /data/title } }
  - { call: "PATCH /api/session/{sessionID}", body: { title: "${title}0" } }
  - { call: "GET /api/session/{sessionID}", expect: { /data/title: "$$dir costs $$50" } }
  - { call: GET /api/info, noAuth: true, status: 401 }
  - { call: POST /api/session, body: { title: 1 }, invalid: true, status: 400 }
---
id: holds/confined
claim: Files, configuration, tools and terminals work on a confined server.
files: { notes/a: "alpha\n" }
config: { agents: { brief: { system: You are brief. } } }
steps:
  - { call: GET /api/fs/read/*, path: [notes/a], expect: { "": "alpha\n" } }
  - { write: notes/b, content: beta }
  - { call: GET /api/fs/read/*, path: [notes/b], expect: { "": beta } }
  - { call: POST /api/experimental/fs/write, query: { path: c.txt }, raw: gamma }
  - { read: c.txt, expect: { "": gamma } }
  - { read: d.txt, missing: [""] }
  - session: { agent: brief }
  - prompt: go
    replies: [calls: [{ name: shell, arguments: { command: "git log --format=%an > d.txt" } }]]
    settle: succeeded
  - { asked: chat, contains: { /last/system: You are brief. }, expect: { /count: 2 } }
  - { read: d.txt, contains: { "": ocsnap } }
  - call: POST /api/pty
    body: { command: /bin/sh, args: [-c, 'read line; echo "got $$line"; read line'] }
    keep: { ptyID: /data/id }
  - { connect: "GET /api/pty/{ptyID}/connect", as: terminal }
  - { send: "é\n", on: terminal }
  - { skipTo: "got ", on: terminal }
  - { receive: "é\r\n", on: terminal }
---
id: holds/quiet
claim: Calls that are sent together are both open at once, and quiet waits for a turn to end or stall.
steps:
  - session: {}
  - prompt: Ask me.
    replies:
      - { text: held, hold: first, calls: [{ name: question, arguments: { questions: [{ question: Which, header: Pick, options: [{ label: a, description: a }] }] } }] }
  - quiet: true
  - asked: chat
    expect: { /count: 1 }
  - release: first
  - quiet: true
  - call: GET /api/session/{sessionID}/form
    keep: { formID: /data/0/id }
  # The first of these is answered only after the second.
  - call: POST /api/experimental/session/{sessionID}/wait
  - call: POST /api/session/{sessionID}/form/{formID}/reply
    together: true
    body: { answer: { q0: a } }
  - prompt: Again.
  - quiet: true
  - call: GET /api/session/{sessionID}/message
    query: { type: assistant }
    count: { /data: 3 }
