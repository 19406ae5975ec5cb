# These run in scene.Workshop, which has the skill greet, the command shout and the agent brief.
id: session/prompt/fields
claim: A prompt keeps its id, attachments, mentions and metadata, waits if it is not to resume, and then reaches the model.
steps:
  - session: { agent: build }
  - prompt: "@note @brief /greet"
    body:
      id: msg_$sessionID
      files:
        - uri: "data:text/plain,the first file"
          name: first.txt
          description: The first
          mention: &note { start: 0, end: 5, text: "@note" }
        - uri: "data:text/plain,the second file"
      agents: &agents [{ name: brief, mention: { start: 6, end: 12, text: "@brief" } }, { name: plan }]
      skills: [{ id: greet, mention: &greet { start: 13, end: 19, text: /greet } }]
      metadata: &metadata { from: host }
      delivery: queue
      resume: false
    keep: { item: /data }
    expect:
      /data/id: msg_$sessionID
      /data/delivery: queue
      /data/payload/text: "@note @brief /greet"
      /data/payload/files/*/data: [dGhlIGZpcnN0IGZpbGU=, dGhlIHNlY29uZCBmaWxl]
      /data/payload/files/0/name: first.txt
      /data/payload/files/0/description: The first
      /data/payload/files/0/mention: *note
      /data/payload/agents: *agents
      /data/payload/skills/*/id: [greet]
      /data/payload/skills/0/mention: *greet
      /data/payload/metadata: *metadata
  - call: POST /api/experimental/session/{sessionID}/wait
  - { call: "GET /api/session/{sessionID}/inbox", expect: { /data: [$item] } }
  - prompt: bare
    body: { delivery: steer }
    expect: { /data/delivery: steer, /data/payload: { text: bare } }
    shows: [id, text, files, agents, skills, metadata, delivery, resume]
  - settle: succeeded
  - call: GET /api/session/{sessionID}/message/{messageID}
    path: [$sessionID, msg_$sessionID]
    expect: { /data/files/0/mention: *note, /data/agents: *agents, /data/skills/0/mention: *greet, /data/metadata: *metadata }
  - asked: chat
    contains: { /last/user: the second file }
---
id: session/command/fields
claim: A command's prompt has the attachments, mentions and delivery that the command was given.
steps:
  - session: { agent: build }
  - { prompt: work, replies: [{ text: held, hold: turn }] }
  - { await: session.text.delta, where: { /data/delta: held } }
  - call: &command POST /api/session/{sessionID}/command
    body:
      name: shout
      text: "@note @brief /greet"
      files: [{ uri: "data:text/plain,the first file", name: first.txt, description: The first, mention: &note { start: 0, end: 5, text: "@note" } }]
      agents: &agents [{ name: brief, mention: { start: 6, end: 12, text: "@brief" } }]
      skills: [{ id: greet, mention: &greet { start: 13, end: 19, text: /greet } }]
      delivery: queue
  - { call: *command, body: { name: shout, text: bare }, shows: [text, files, agents, skills, delivery] }
  - call: GET /api/session/{sessionID}/inbox
    expect:
      /data/*/delivery: [queue, steer]
      /data/0/payload/text: "Shout this: @note @brief /greet"
      /data/0/payload/files/*/data: [dGhlIGZpcnN0IGZpbGU=]
      /data/0/payload/files/0/name: first.txt
      /data/0/payload/files/0/description: The first
      /data/0/payload/files/0/mention: *note
      /data/0/payload/agents: *agents
      /data/0/payload/skills/*/id: [greet]
      /data/0/payload/skills/0/mention: *greet
      /data/1/payload: { text: "Shout this: bare" }
  - call: POST /api/session/{sessionID}/interrupt
  - settle: interrupted
