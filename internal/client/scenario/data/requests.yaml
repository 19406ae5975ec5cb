# What a client sends. docs/scenarios.md explains the keys.
- id: request/credentials
  right: Log in with Basic, as opencode.
  source: "The real server wants this on every /api route, though the document has no security scheme."
  operation: session.get
  input: &session { path: { sessionID: ses_d3b1fcdcbffee6dc7BNI6xid2V } }
  answers: [{ body: $session }]
  expect: &titled { ends: [result], value: { /data/title: conformance } }

- id: request/base-path
  right: Keep the path of the base URL.
  source: "The document's paths are appended to the server's URL, which has a path behind a proxy."
  basePath: /behind/proxy
  operation: session.get
  input: *session
  answers: [{ body: $session }]
  expect: *titled

- id: request/body
  right: Send the body as JSON in UTF-8, with the document's keys and its content type.
  source: "The document. The real server drops a misspelt key with 200, and answers 415 to another content type."
  operation: session.create
  input: { body: { title: "é😀 \"quoted\" \\ <b>" } }
  answers: [{ body: $session }]
  expect: *titled

- id: location/encoding
  right: Send a location as location[directory], with its value escaped once.
  source: "The document gives the parameter the style deepObject. The real server reads + as a space."
  operation: location.get
  input: { query: { location: { directory: "/work/é 100%+a&b=c#d" } } }
  answers: [{ body: $location }]
  expect: &located { ends: [result], value: { /directory: /work/project/feature } }

- id: location/absent
  right: Leave the location out when there is none.
  source: "The document makes it optional. The real server takes location[directory]=null for a folder, and answers 404."
  operation: location.get
  answers: [{ body: $location }]
  expect: *located

- id: file/wildcard
  right: Put the file's path in place of the route's *.
  source: "The real server. The document has the * and no parameter for it."
  departs: The document declares only application/octet-stream.
  operation: fs.read
  input: { path: { path: docs/note.txt } }
  answers: [{ type: text/plain, body: "hello\n" }]
  expect: { ends: [result], value: { "": aGVsbG8K } }

- id: file/escaping
  right: Escape each segment of the file's path.
  source: "The real server decodes the path, in which ?, # and % cannot stand as they are."
  operation: fs.read
  input: { path: { path: "docs/é 100%?#.bin" } }
  answers: [{ type: application/octet-stream, body: "0123" }]
  expect: { ends: [result], value: { "": MDEyMw== } }

- id: file/binary
  right: Return a file's bytes unchanged, though they are not UTF-8.
  source: "The document declares application/octet-stream."
  operation: fs.read
  input: { path: { path: data.bin } }
  answers: [{ type: application/octet-stream, body: $binary }]
  expect: { ends: [result], value: { "": AP8B/jAxMjM= } }

- id: paging/cursor
  right: Send a cursor as it was given, and return the next one.
  source: "The document calls a cursor opaque."
  operation: session.message.list
  input: { <<: *session, query: { cursor: &next eyJpZCI6Im1zZ18yYzRlMDE1M2EwMDEzYnR2YWh5STZxa2RqSCIsIm9yZGVyIjoiYXNjIiwiZGlyZWN0aW9uIjoibmV4dCJ9 } }
  answers: [{ body: $messages }]
  expect: { ends: [result], value: { /data/0/text: hello, /cursor/next: *next } }

- id: paging/empty-page
  right: Return the empty page, whose cursors are null.
  source: "The real server ends a list so."
  operation: session.message.list
  input: { <<: *session, query: { cursor: *next } }
  answers: [{ body: &empty '{"data":[],"cursor":{"previous":null,"next":null}}' }]
  expect: { ends: [result], value: { /data/0: null, /cursor/next: null } }

- id: paging/walk
  right: Follow the cursors to the empty page, and send the order only for the first.
  source: "The document: do not combine cursor with order. On the real server the last page with items still has a next cursor."
  allPages: true
  operation: session.message.list
  input: { <<: *session, query: { order: asc } }
  answers:
    - { body: $messages }
    - { query: { cursor: *next }, body: &more '{"data":[{"id":"msg_2c4e02ad1001oO4eCyUTHdXqAG","time":{"created":1798599355089},"text":"second","type":"user"}],"cursor":{"previous":"cHJldmlvdXM","next":"bGFzdA"}}' }
    - { query: { cursor: bGFzdA }, body: *empty }
  expect: { ends: [result], value: { /0/text: hello, /3/text: second, /4: null } }

- id: paging/filter
  right: Send the type filter again with each cursor.
  source: "The document: pass the same type when following cursors. The real server's cursors do not keep it."
  allPages: true
  operation: session.message.list
  input: { <<: *session, query: { type: user } }
  answers:
    - { body: *more }
    - { query: { cursor: bGFzdA, type: user }, body: *empty }
  expect: { ends: [result], value: { /0/text: second, /1: null } }

- id: ticket/mint
  right: Send the x-opencode-ticket header that the caller gives, and return the ticket.
  source: "The document declares the header."
  operation: pty.connect.token
  input: { path: &pty { ptyID: pty_2c4e011660011rpVpA6tLKh1pM }, headers: { x-opencode-ticket: "1" } }
  answers: [{ body: $ticket }]
  expect: { ends: [result], value: &minted { /data/ticket: &ticket 00000000-0000-4000-8000-000000000000 } }

- id: ticket/header-by-default
  right: "It is best to send x-opencode-ticket: 1 unasked. Otherwise every caller must know to."
  source: "The real server answers 403 without the header, which the document calls optional."
  clientsDiffer: true
  operation: pty.connect.token
  input: { path: *pty }
  answers: [{ body: $ticket, needs: x-opencode-ticket, otherwise: { status: 403, body: $forbidden } }]
  expect: { ends: [result, error], value: *minted }

- id: ticket/connect
  right: Open the WebSocket with the ticket in its query, and keep the cursor frame out of the output.
  source: "The document declares the parameter. The real server sends its cursor as a binary frame that starts with a zero byte."
  operation: pty.connect
  input: &ticketed { path: *pty, query: { ticket: *ticket } }
  answers: [{ messages: [{ text: "ready\r\n" }, { binary: "\0{\"cursor\":7}" }, { text: "é😀\r\n" }] }]
  expect: { ends: [result], value: { "": "ready\r\né😀\r\n" } }

- id: ticket/spent
  right: Report an error when the ticket is refused.
  source: "The real server answers a used ticket with an empty 403, where the document declares JSON."
  departs: The declared body is missing.
  operation: pty.connect
  input: *ticketed
  answers: [{ status: 403 }]
  expect: { ends: [error] }
