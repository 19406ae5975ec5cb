# Answers to calls, and errors. docs/scenarios.md explains the keys.
- id: unknown/field
  right: Return a result that has an unknown field.
  source: "The real server: releases add fields, as 2.2.5 adds time.busy to a session."
  departs: The body has a field that the document lacks.
  operation: session.get
  input: &session { path: { sessionID: ses_d3b1fcdcbffee6dc7BNI6xid2V } }
  answers: [{ body: $session, edit: ['"time":{', '"time":{"busy":1798599357060,'] }]
  expect: { ends: [result], value: { /data/title: conformance } }

- id: unknown/variant
  right: It is best to return the messages, though one is of an unknown type. A strict client reports an error.
  source: "The document closes the union of messages, but releases add to it."
  clientsDiffer: true
  departs: A message's type is not in the document.
  operation: session.message.list
  input: *session
  answers: [{ body: $messages, edit: ['"type":"idle"', '"type":"novel"'] }]
  expect: &lenient { ends: [result, error], value: { /data/0/text: hello } }

- id: unknown/enum-value
  right: It is best to return the messages, though one has an unknown outcome. A strict client reports an error.
  source: "The document closes the list of outcomes, but a release may add to it."
  clientsDiffer: true
  departs: An outcome is not in the document.
  operation: session.message.list
  input: *session
  answers: [{ body: $messages, edit: ['"outcome":"succeeded"', '"outcome":"novel"'] }]
  expect: *lenient

- id: answer/missing-fields
  right: A client that validates reports an error. Any other hands its caller a value that breaks its own types.
  source: "The document: a session has required fields."
  clientsDiffer: true
  departs: The body lacks required fields.
  operation: session.get
  input: *session
  answers: [{ body: '{"data":{"title":"conformance"}}' }]
  expect: { ends: [result, error] }

- id: answer/no-content
  right: Take 204 with no body as a success.
  source: "The document declares 204 for this operation."
  operation: session.remove
  input: *session
  answers: [{ status: 204 }]
  expect: { ends: [result] }

- id: answer/web-page
  right: Report an error when a 200 holds a web page.
  source: "The real server answers 200 with its web app outside /api, which a wrong base URL meets. The document declares JSON."
  departs: The answer is HTML.
  operation: session.get
  input: *session
  answers: [{ type: text/html, body: $page }]
  expect: &error { ends: [error] }

- id: answer/cut-short
  right: Report an error when the connection closes inside the body.
  source: "The document declares JSON, and half a value is none."
  departs: The body is cut short.
  operation: session.get
  input: *session
  answers: [{ body: "${session.head}", end: close }]
  expect: *error

- id: error/400-invalid-request
  right: &tagged Report an error from which the caller can read the _tag.
  source: &both The document declares this error, and the real server sent it.
  operation: session.get
  input: *session
  answers: [{ status: 400, body: $invalidRequest }]
  expect: { ends: [error], tag: InvalidRequestError }

- id: error/400-second-kind
  right: Tell apart two errors that share a status, by the _tag.
  source: *both
  operation: session.list
  input: { query: { cursor: junk } }
  answers: [{ status: 400, body: $invalidCursor }]
  expect: { ends: [error], tag: InvalidCursorError }

- id: error/400-nested-message
  right: Report the _tag of an error whose message is under data.
  source: *both
  operation: worktree.remove
  input: { body: { projectID: 4b5c137581a2a2b2756962cc90402d7392b05550, directory: /work/feature, force: false } }
  answers: [{ status: 400, body: $worktreeError }]
  expect: { ends: [error], tag: WorktreeError }

- id: error/401-unauthorized
  right: *tagged
  source: *both
  operation: session.get
  input: *session
  answers: [{ status: 401, body: $unauthorized }]
  expect: { ends: [error], tag: UnauthorizedError }

- id: error/403-forbidden
  right: *tagged
  source: *both
  operation: pty.connect.token
  input: { path: { ptyID: pty_2c4e011660011rpVpA6tLKh1pM } }
  answers: [{ status: 403, body: $forbidden }]
  expect: { ends: [error], tag: ForbiddenError }

- id: error/404-not-found
  right: *tagged
  source: *both
  operation: session.get
  input: { path: { sessionID: ses_d3b1fc36effe5fANmkS6KKits9 } }
  answers: [{ status: 404, body: $notFound }]
  expect: { ends: [error], tag: SessionNotFoundError }

- id: error/409-conflict
  right: *tagged
  source: *both
  operation: session.prompt
  input: { <<: *session, body: { id: msg_2c4e02ad1001oO4eCyUTHdXqAG, text: second } }
  answers: [{ status: 409, body: $conflict }]
  expect: { ends: [error], tag: ConflictError }

- id: error/413-too-large
  right: *tagged
  source: &declared The document declares this error. The body is written from its schema.
  operation: experimental.session.instructions.entry.put
  input: { path: { sessionID: ses_d3b1fcdcbffee6dc7BNI6xid2V, key: notes }, body: { value: long } }
  answers: [{ status: 413, body: '{"_tag":"InstructionEntryValueTooLargeError","actualBytes":6,"maxBytes":4,"message":"Too large"}' }]
  expect: { ends: [error], tag: InstructionEntryValueTooLargeError }

- id: error/500-internal
  right: *tagged
  source: *both
  operation: rpc.call
  input: { path: { rpcID: probe, method: lie }, body: { input: 1 } }
  answers: [{ status: 500, body: $internal }]
  expect: { ends: [error], tag: RpcInternalError }

- id: error/501-not-supported
  right: *tagged
  source: *declared
  operation: vcs.init
  answers: [{ status: 501, body: '{"_tag":"VcsInitNotSupportedError","providerID":"other","message":"Not supported"}' }]
  expect: { ends: [error], tag: VcsInitNotSupportedError }

- id: error/503-unavailable
  right: *tagged
  source: *both
  operation: server.experimental.persistentPty.update
  input: { path: { ptyID: pty_persistent_7310615445455894 }, body: { attachmentID: IYGCBNBE2XMPRJFLMLIQWFOD22, size: { cols: 50, rows: 10 } } }
  answers: [{ status: 503, body: $unavailable }]
  expect: { ends: [error], tag: ServiceUnavailableError }

- id: error/404-empty
  right: Report an error for a 404 with no body.
  source: "The real server answers so for an unknown /api route and for a very long id, where the document declares JSON."
  departs: The declared body is missing.
  operation: session.get
  input: *session
  answers: [{ status: 404 }]
  expect: *error

- id: error/500-empty
  right: Report an error for an undeclared 500 with no body.
  source: "The real server answers so when the location is a file."
  departs: The status is not declared.
  operation: location.get
  input: { query: { location: { directory: /work/project/note.txt } } }
  answers: [{ status: 500 }]
  expect: *error

- id: error/415-text
  right: Report an error for an undeclared status with a body of plain text.
  source: "The real server answers so to a body of another media type."
  departs: The status is not declared.
  operation: session.create
  input: { body: { title: conformance } }
  answers: [{ status: 415, type: text/plain, body: "Unsupported content-type: text/plain" }]
  expect: *error
