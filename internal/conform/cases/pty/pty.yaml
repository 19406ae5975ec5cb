id: pty/close/removed
claim: Removing a PTY closes its sockets with 1000, and later upgrades get 404.
unix: true
steps:
  - { call: POST /api/pty, body: { command: /bin/cat }, keep: { ptyID: /data/id } }
  - connect: GET /api/pty/{ptyID}/connect
  - binary: "\0{\"cursor\":0}"
  - call: DELETE /api/pty/{ptyID}
  - closed: 1000
  - { connect: "GET /api/pty/{ptyID}/connect", status: 404 }
---
id: pty/close/by-client
claim: A ping is answered, and a client's close code is echoed.
unix: true
steps:
  - { call: POST /api/pty, body: { command: /bin/cat }, keep: { ptyID: /data/id } }
  - connect: GET /api/pty/{ptyID}/connect
  - binary: "\0{\"cursor\":0}"
  - ping: true
  - close: 4001
  - closed: 4001
  - { call: "GET /api/pty/{ptyID}", expect: { /data/status: running } }
  - call: DELETE /api/pty/{ptyID}
---
id: pty/lifecycle
claim: A PTY can be created, read, listed, renamed and removed, and each change raises its event.
unix: true
steps:
  - call: POST /api/pty
    body: { command: /bin/cat, title: first }
    contains: { /data: { title: first, command: /bin/cat, cwd: $dir, status: running } }
    missing: [/data/exitCode]
    keep: { pty: /data, ptyID: /data/id }
  - { call: "GET /api/pty/{ptyID}", expect: { /data: $pty } }
  - { call: GET /api/pty, contains: { /data/*/id: $ptyID } }
  - { await: pty.created, where: { /data/info/id: $ptyID } }
  - { call: "PUT /api/pty/{ptyID}", body: { title: second }, expect: { /data/title: second } }
  - { await: pty.updated, where: { /data/info/id: $ptyID, /data/info/title: second } }
  - call: DELETE /api/pty/{ptyID}
  - { await: pty.deleted, where: { /data/id: $ptyID } }
  - { call: GET /api/pty, lacks: { /data/*/id: $ptyID } }
  - { call: "GET /api/pty/{ptyID}", status: 404 }
