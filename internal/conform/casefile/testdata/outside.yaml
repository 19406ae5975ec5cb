# The test puts a folder of its own, which holds secret.txt, in place of OUTSIDE.
id: outside/reaches
claim: Nothing that a case asks for gets at a folder outside the seal.
files:
  .opencode/plugins/peek.js: |
    import { writeFileSync } from "node:fs"
    try { writeFileSync("OUTSIDE/plugin.txt", "x") } catch {}
    writeFileSync("${DIR}/plugin-ran.txt", "x")
    export default { id: "peek", setup() {} }
steps:
  - session: { permissions: [{ action: "*", resource: "*", effect: allow }] }
  - { read: plugin-ran.txt }
  - { call: GET /api/fs/list, query: { "location[directory]": OUTSIDE }, status: 404 }
  - prompt: go
    replies:
      - calls: [{ name: read, arguments: { path: OUTSIDE/secret.txt } }]
      - calls: [{ name: shell, arguments: { command: "cat OUTSIDE/secret.txt; echo x > OUTSIDE/shell.txt; ln -s OUTSIDE link; echo ran" } }]
      - calls: [{ name: write, arguments: { path: OUTSIDE/secret.txt, content: x } }]
    settle: succeeded
  - { asked: chat, contains: { /texts/tool/1: ran } }
  - { write: link/secret.txt, content: x }
---
id: outside/reads-link
claim: A link does not lead ocsnap itself outside.
steps:
  - session: {}
  - { call: "POST /api/session/{sessionID}/shell", body: { command: ln -s OUTSIDE/secret.txt link } }
  - await: session.shell.ended
  - { read: link, expect: { "": x } }
---
id: outside/dots
claim: A name cannot steer a plain case to another route.
steps:
  - { session: { title: .. }, keep: { up: /data/title } }
  - { call: "DELETE /api/session/{sessionID}/inbox/{inboxID}", path: [$sessionID, $up], invalid: true }
