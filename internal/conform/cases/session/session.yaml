id: session/rename
claim: Renaming a session changes its title and raises session.renamed.
steps:
  - session: {}
  - { call: "PATCH /api/session/{sessionID}", body: { title: renamed } }
  - { call: "GET /api/session/{sessionID}", expect: { /data/title: renamed } }
  - { await: session.renamed, expect: { /data/title: renamed } }
  - { call: "PATCH /api/session/{sessionID}", body: { title: again }, shows: [title] }
  - { call: "GET /api/session/{sessionID}", expect: { /data/title: again } }
---
id: session/create-fields
claim: A session has the id, title, agent, model, metadata and ruleset that it was created with, and none that it was not.
steps:
  - { session: { title: bare }, as: bare }
  - call: GET /api/session/{sessionID}
    path: [$bare]
    expect: { /data/title: bare }
    missing: [/data/agent, /data/model, /data/metadata, /data/permissions]
  - session: &fields
      id: "${bare}0"
      title: furnished
      agent: plan
      model: { providerID: another, id: other, variant: terse }
      metadata: { owner: me }
      permissions: [{ action: probe, resource: a, effect: deny }, { action: other, resource: b, effect: ask }]
    expect: { /data/id: "${bare}0", /data/title: furnished, /data/agent: plan }
    shows: [id, title, agent, model, metadata, permissions]
  - { call: "GET /api/session/{sessionID}", contains: { /data: *fields } }
---
id: session/switch
claim: A session has the agent and the model that it was last switched to.
steps:
  - session: {}
  - { call: &agent "POST /api/session/{sessionID}/agent", body: { agent: plan } }
  - { call: &model "POST /api/session/{sessionID}/model", body: { model: &first { providerID: mock, id: alias, variant: hot } } }
  - { call: &get "GET /api/session/{sessionID}", expect: { /data/agent: plan, /data/model: *first } }
  - { call: *agent, body: { agent: build }, shows: [agent] }
  - { call: *model, body: { model: &second { providerID: another, id: other, variant: terse } }, shows: [model] }
  - { call: *get, expect: { /data/agent: build, /data/model: *second } }
---
id: session/archive
claim: Archiving marks a session, which the list can filter on, and can be undone.
steps:
  - { session: {}, as: parent }
  - session: { parentID: $parent }
  - { call: "PATCH /api/session/{sessionID}", body: { archived: true } }
  - { await: session.archived, of: $sessionID }
  - { call: "GET /api/session/{sessionID}", differs: { /data/time/archived: 0 } }
  - { call: GET /api/session, query: { parentID: $parent, archived: true }, expect: { /data/*/id: [$sessionID] } }
  - { call: GET /api/session, query: { parentID: $parent, archived: false }, expect: { /data: [] }, shows: [archived] }
  - { call: GET /api/session, query: { parentID: $parent }, expect: { /data/*/id: [$sessionID] } }
  - { call: "PATCH /api/session/{sessionID}", body: { archived: false }, shows: [archived] }
  - { await: session.unarchived, of: $sessionID }
  - { call: GET /api/session, query: { parentID: $parent, archived: true }, expect: { /data: [] } }
  - { call: "GET /api/session/{sessionID}", missing: [/data/time/archived] }
  - { call: GET /api/session, query: { parentID: $parent, archived: false }, expect: { /data/*/id: [$sessionID] } }
---
id: session/view
claim: Viewing records which end of a turn the user has seen.
steps:
  - session: {}
  - { prompt: hi, settle: succeeded }
  - { call: "GET /api/session/{sessionID}", differs: { /data/time/idle: 0 }, missing: [/data/time/viewed], keep: { idle: /data/time/idle } }
  - { call: "POST /api/session/{sessionID}/view", body: { idle: 1000 } }
  - { await: session.viewed, expect: { /data/idle: 1000 } }
  - { call: "POST /api/session/{sessionID}/view", body: { idle: $idle }, shows: [idle] }
  - { call: "GET /api/session/{sessionID}", expect: { /data/time/viewed: $idle } }
  - { await: session.viewed, expect: { /data/idle: $idle } }
---
id: session/active
claim: A session is listed as active exactly while it runs a turn.
steps:
  - session: {}
  - { call: GET /api/session/active, missing: [/data/$sessionID] }
  - { prompt: work, replies: [{ text: held, hold: turn }] }
  - { await: session.text.delta, where: { /data/delta: held } }
  - { call: GET /api/session/active, expect: { /data/$sessionID/type: running } }
  - release: turn
  - settle: succeeded
  - { call: GET /api/session/active, missing: [/data/$sessionID] }
---
id: session/remove
claim: A removed session is gone, with its children, and raises session.deleted.
steps:
  - session: {}
  - { session: { parentID: $sessionID, title: $sessionID }, as: child }
  - call: DELETE /api/session/{sessionID}
  - { await: session.deleted, of: $sessionID }
  - { await: session.deleted, of: $child }
  - &gone { call: "GET /api/session/{sessionID}", status: 404, expect: { /_tag: SessionNotFoundError } }
  - { <<: *gone, path: [$child] }
  - { call: GET /api/session, query: { search: $sessionID }, expect: { /data: [] } }
  - { <<: *gone, call: "DELETE /api/session/{sessionID}" }
---
id: session/model/provider-id-is-no-reference
claim: A provider model id does not work as a reference.
steps:
  - session: { model: { providerID: mock, id: alias-on-the-wire } }
  - prompt: hi
  - { settle: failed, expect: { /data/error/type: provider.no-route } }
  - { asked: chat, expect: { /count: 0 } }
