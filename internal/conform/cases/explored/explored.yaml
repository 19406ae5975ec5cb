id: session/view-beyond-dates
claim: Viewing a session at a time that no date can hold is no server error.
steps:
  - session: {}
  - call: POST /api/session/{sessionID}/view
    body: { idle: 9007199254740991 }
    status: any
---
id: permission/id-sent-again
claim: Asking again under the id of a pending request is no server error, and leaves the one request.
steps:
  - session: { permissions: [{ action: "probe-${unique}", resource: "*", effect: ask }] }
  - call: POST /api/session/{sessionID}/permission
    body: &request { id: "per_${unique}", action: "probe-${unique}", resources: [a] }
    keep: { requestID: /data/id }
  - call: POST /api/session/{sessionID}/permission
    body: *request
    status: any
  - call: GET /api/session/{sessionID}/permission
    expect: { /data/*/id: [$requestID] }
  - call: POST /api/session/{sessionID}/permission/{requestID}/reply
    body: { decision: once }
---
id: form/infinite-numbers
claim: A form's event spells the numbers that are not finite as its answers do.
# In a folder of its own, no other case lists this form.
files: { form.md: "" }
steps:
  - session: {}
  - call: POST /api/session/{sessionID}/form
    body:
      title: Range
      fields: &fields [{ key: n, type: number, minimum: "-Infinity", maximum: "Infinity", default: "Infinity" }]
    keep: { formID: /data/id }
  - await: form.created
    where: { /data/form/id: $formID }
  - call: GET /api/session/{sessionID}/form/{formID}
    expect: { /data/fields: *fields }
  - call: GET /api/session/{sessionID}/form
  - call: GET /api/form
  - call: DELETE /api/session/{sessionID}/form/{formID}
