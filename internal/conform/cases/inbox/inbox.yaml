id: inbox/change-delivery
claim: A pending item's delivery can be changed, and steering it wakes the session.
steps:
  - session: {}
  - { prompt: parked, body: { delivery: steer, resume: false }, keep: { inboxID: /data/id } }
  - { call: "PATCH /api/session/{sessionID}/inbox/{inboxID}", path: [$sessionID, msg_absent], body: { delivery: queue }, status: 409 }
  - { call: "PATCH /api/session/{sessionID}/inbox/{inboxID}", body: { delivery: queue }, shows: [inboxID, delivery] }
  - { await: session.inbox.delivery.changed, expect: { /data/inboxID: $inboxID, /data/delivery: queue } }
  - { call: "GET /api/session/{sessionID}/inbox", expect: { /data/*/delivery: [queue], /data/*/type: [user] } }
  - &steer { call: "PATCH /api/session/{sessionID}/inbox/{inboxID}", body: { delivery: steer } }
  - { await: session.inbox.delivery.changed, expect: { /data/inboxID: $inboxID, /data/delivery: steer } }
  - settle: succeeded
  - { call: "GET /api/session/{sessionID}/message", expect: { /data/*/type: [idle, assistant, user], /data/*/text: [parked], /data/1/content/*/text: [ok] } }
  - { <<: *steer, status: 409, expect: { /_tag: ConflictError } }
---
id: inbox/cancel
claim: A cancelled item never reaches the model.
steps:
  - session: {}
  - { prompt: regretted, body: { delivery: queue, resume: false }, keep: { inboxID: /data/id } }
  - { prompt: regretted too, body: { delivery: queue, resume: false }, keep: { second: /data/id } }
  - { call: "DELETE /api/session/{sessionID}/inbox/{inboxID}", path: [$sessionID, $second], shows: [inboxID] }
  - { await: session.inbox.cancelled, expect: { /data/inboxID: $second } }
  - { call: "GET /api/session/{sessionID}/inbox", expect: { /data/*/id: [$inboxID] } }
  - call: DELETE /api/session/{sessionID}/inbox/{inboxID}
  - { await: session.inbox.cancelled, expect: { /data/inboxID: $inboxID } }
  - { call: "GET /api/session/{sessionID}/inbox", expect: { /data: [] } }
  - call: DELETE /api/session/{sessionID}/inbox/{inboxID}
  - { prompt: meant, settle: succeeded }
  - { call: "GET /api/session/{sessionID}/message", expect: { /data/*/type: [idle, assistant, user], /data/*/text: [meant], /data/1/content/*/text: [ok] } }
---
id: inbox/same-id
claim: Sending a prompt id again adds nothing in its own session, and is a conflict in another.
steps:
  - session: {}
  - { prompt: first, body: { delivery: queue, resume: false }, keep: { first: /data, id: /data/id } }
  - { prompt: second, body: &again { id: $id, text: second, delivery: queue, resume: false }, expect: { /data: $first } }
  - { call: "GET /api/session/{sessionID}/inbox", expect: { /data: [$first] } }
  - session: {}
  - { call: "POST /api/session/{sessionID}/prompt", body: *again, status: 409, expect: { /_tag: ConflictError } }
