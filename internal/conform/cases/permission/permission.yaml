# No tool uses the action "probe", so a request for it needs no model.
id: permission/request/answered
claim: An ask raises a request, which is listed until it is answered, once, through the API.
steps:
  - { session: {}, as: other }
  - session: { permissions: [{ action: probe, resource: "*", effect: ask }] }
  - { call: "POST /api/session/{sessionID}/permission", body: &sent { action: probe, resources: [x], save: ["*"] }, keep: { requestID: /data/id } }
  - { await: permission.asked, of: $sessionID, contains: &request { /data: { <<: *sent, id: $requestID } } }
  - { call: "GET /api/session/{sessionID}/permission/{requestID}", contains: *request }
  - { call: "GET /api/session/{sessionID}/permission", contains: *request, count: { /data: 1 } }
  - { call: GET /api/permission/request, contains: { /data/*/id: $requestID } }
  - { call: "GET /api/session/{sessionID}/permission/{requestID}", path: [$other, $requestID], status: 404 }
  - &reply { call: "POST /api/session/{sessionID}/permission/{requestID}/reply", body: { decision: once } }
  - { await: permission.replied, of: $sessionID, expect: { /data/requestID: $requestID, /data/reply: once } }
  - { call: "GET /api/session/{sessionID}/permission", expect: { /data: [] } }
  - { call: GET /api/permission/request, lacks: { /data/*/id: $requestID } }
  - { <<: *reply, status: 404, expect: { /_tag: PermissionNotFoundError } }
  - { call: "POST /api/session/{sessionID}/permission", body: { action: probe, resources: [x] }, expect: { /data/effect: ask } }
---
id: permission/request/reject-clears-others
claim: Rejecting one request rejects the session's other pending ones.
steps:
  - session: &asking { permissions: [{ action: probe, resource: "*", effect: ask }] }
  - { session: *asking, as: bystander }
  - { call: &ask "POST /api/session/{sessionID}/permission", body: { action: probe, resources: [a] }, keep: { requestID: /data/id } }
  - { call: *ask, body: { action: probe, resources: [b] } }
  - { call: *ask, body: { action: probe, resources: [c] }, path: [$bystander] }
  - { call: &pending "GET /api/session/{sessionID}/permission", count: { /data: 2 } }
  - { call: "POST /api/session/{sessionID}/permission/{requestID}/reply", body: { decision: reject } }
  - { call: *pending, count: { /data: 0 } }
  - { call: *pending, count: { /data: 1 }, path: [$bystander], keep: { requestID: /data/0/id } }
  - { call: *ask, body: { action: probe, resources: [d] }, path: [$bystander] }
  - { call: "POST /api/session/{sessionID}/permission/{requestID}/reply", path: [$bystander, $requestID], body: { decision: once }, shows: [decision] }
  - { call: *pending, expect: { /data/*/resources: [[d]] }, path: [$bystander] }
---
id: permission/request/fields
claim: A request keeps its id, source, metadata and what an answer would save, and is judged for the agent that it names.
steps:
  - session: { permissions: [{ action: probe, resource: asked/*, effect: ask }] }
  - call: &ask POST /api/session/{sessionID}/permission
    body: &sent
      id: per_$sessionID
      action: probe
      resources: [asked/a, asked/b]
      save: [asked/*]
      metadata: { from: host }
      source: { type: tool, messageID: msg_$sessionID, id: call-1 }
    expect: { /data: { id: per_$sessionID, effect: ask } }
  - { call: "GET /api/session/{sessionID}/permission/{requestID}", path: [$sessionID, per_$sessionID], contains: { /data: *sent } }
  # The agent plan may not edit.
  - { call: *ask, body: { action: edit, resources: [README.md] }, expect: { /data/effect: allow } }
  - call: *ask
    body: { action: edit, resources: [README.md], agent: plan }
    expect: { /data/effect: deny }
    shows: [id, action, resources, save, metadata, source, agent]
---
id: permission/rules/event
claim: Each replacement of a session's ruleset raises the durable session.permissions event.
steps:
  - session: { permissions: [{ action: probe, resource: "*", effect: allow }] }
  - &replace
    call: PATCH /api/session/{sessionID}
    body: { permissions: &rules [{ action: probe, resource: a, effect: deny }, { action: probe, resource: b, effect: ask }] }
  - &raised { await: session.permissions, present: [/durable/seq], expect: { /data/permissions: *rules } }
  - *replace # with an equal one
  - *raised
  - sequence: [session.created, session.permissions, session.permissions]
---
id: permission/turn/allowed-once
claim: A tool that needs an answer waits for it, and runs once it is allowed.
steps:
  - session: { permissions: [{ action: read, resource: "*", effect: ask }] }
  - { prompt: read it, replies: [calls: [{ name: read, arguments: { path: README.md } }]] }
  - { await: permission.asked, expect: { /data/action: read, /data/resources: [README.md] }, keep: { requestID: /data/id } }
  - { call: "GET /api/session/{sessionID}/message", expect: { /data/*/content/*/state/status: [running] } }
  - { call: "POST /api/session/{sessionID}/permission/{requestID}/reply", body: { decision: once } }
  - settle: succeeded
  - { call: "GET /api/session/{sessionID}/message", expect: { /data/*/content/*/state/status: [completed] } }
  - sequence: [permission.asked, permission.replied, session.tool.success]
---
id: permission/turn/denied
claim: A tool that is denied for every resource is not offered to the model, and fails if called.
steps:
  - session: { permissions: [{ action: read, resource: "*", effect: deny }] }
  - { prompt: read it, replies: [calls: [{ name: read, arguments: { path: README.md } }]], settle: succeeded }
  - { asked: chat, lacks: { /tools: read } }
  - { call: "GET /api/session/{sessionID}/message", expect: { /data/*/content/*/state/status: [error] } }
