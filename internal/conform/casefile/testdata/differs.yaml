id: differs/answer
claim: Each check of an answer can fail.
steps:
  - session: { title: old, metadata: { a: 1, b: [x] } }
  - call: GET /api/session/{sessionID}
    expectHeaders: { Content-Type: text/plain }
    expect:
      /data/title: new
      /data/id: other
      /data/location/directory: /elsewhere
      /data/time/created: 0
      /data/time: 0
      /data/projectID: $sessionID
      /data/nothing: 1
      /data/metadata: { a: 2, c: null }
    differs: { /data/metadata/a: 1.0 }
    contains: { /data/metadata/b: z, /data/absent: z }
    lacks: { /data/title: ol }
    count: { /data/metadata/b: 2, /data/cost: 1 }
    present: [/data/parentID, /data/metadata/b/*/x]
    missing: [/data/time/updated]
    keep: { lost: /data/lost }
  - call: DELETE /api/session/{sessionID}
    status: 404
---
id: differs/status
claim: A wrong status ends the case.
steps:
  - { call: "GET /api/session/{sessionID}", path: [ses_missing] }
---
id: differs/request
claim: A request that the document forbids is a finding.
steps:
  - { call: POST /api/session, body: { title: 1 } }
---
id: differs/events
claim: Each check of events can fail.
steps:
  - session: {}
  - { call: "PATCH /api/session/{sessionID}", body: { title: new } }
  - call: DELETE /api/session/{sessionID}
  - { await: session.deleted, expect: { /data/sessionID: x } }
  - absent: session.renamed
  - { absent: session.renamed, where: { /data/title: other } }
  - sequence: [session.renamed, session.created, session.deleted]
---
id: differs/turn
claim: Each check of a turn can fail.
steps:
  - session: {}
  - { asked: chat, expect: { /count: 1 } }
  - { prompt: hi, replies: [status: 401], settle: succeeded }
---
id: differs/gone
claim: What the document lacks is a finding, and no reason to skip.
steps:
  - call: GET /api/session/{sessionID}/todo
    path: [x]
  - await: session.retitled
---
id: differs/socket
claim: Each check of a socket can fail.
steps:
  - { call: POST /api/pty, body: { command: /bin/cat }, keep: { ptyID: /data/id } }
  - { connect: "GET /api/pty/{ptyID}/connect", as: first }
  - { connect: "GET /api/pty/{ptyID}/connect", as: second }
  - { binary: other, on: first }
  - { binary: "\0{\"cursor\":0}", on: second }
  - { send: ab, on: first }
  - { receive: a, on: first }
  - { receive: ab, on: second }
  - { send: c, on: first }
  - { receive: bc, on: first }
  - call: DELETE /api/pty/{ptyID}
  - { closed: 4000, reason: why, on: second }
  - { call: POST /api/pty, body: { command: /bin/cat }, keep: { ptyID: /data/id } }
  - connect: GET /api/pty/{ptyID}/connect
  - binary: "\0{\"cursor\":0}"
  - send: a
  - receive: b
---
id: differs/open
claim: An open call is checked on a success only, and a step that needs what it did not keep is passed over.
steps:
  - call: GET /api/session/{sessionID}
    path: ["ses_${unique}"]
    status: any
    expect: { /data/title: refused }
    keep: { absent: /data/id }
  - call: POST /api/session
    body: { id: "ses_${unique}", title: old }
    status: any
    keep: { made: /data/id }
  - call: GET /api/session/{sessionID}
    path: [$absent]
    status: any
    expect: { /data/title: passed over }
  - call: GET /api/session/{sessionID}
    path: [$made]
    together: true
    status: any
    expect: { /data/title: new }
