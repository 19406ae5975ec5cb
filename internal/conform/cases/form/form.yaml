id: form/answered
claim: A form raised against a session is pending until it is answered, which is final.
steps:
  - session: {}
  - call: POST /api/session/{sessionID}/form
    body: &form { title: Questions, fields: &fields [{ key: name, type: string }] }
    expect: { /data/fields: *fields }
    keep: { formID: /data/id, raised: /data }
  - { await: form.created, where: { /data/form/id: $formID } }
  - { call: "GET /api/session/{sessionID}/form/{formID}", expect: { /data/state/status: pending } }
  - { call: "GET /api/session/{sessionID}/form", expect: { /data: [$raised] } }
  - { call: GET /api/form, contains: { /data/*/id: $formID } }
  - { call: "POST /api/session/{sessionID}/form", body: { <<: *form, id: $formID }, status: 409, expect: { /_tag: ConflictError } }
  - { call: "POST /api/session/{sessionID}/form/{formID}/reply", body: { answer: &answer { name: Zoë } } }
  - { await: form.replied, where: { /data/id: $formID }, expect: { /data/answer: *answer } }
  - { call: "GET /api/session/{sessionID}/form", expect: { /data: [] } }
  - { call: "POST /api/session/{sessionID}/form/{formID}/reply", body: { answer: { name: other } }, status: 409 }
  - { call: "DELETE /api/session/{sessionID}/form/{formID}", status: 409 }
  - { call: "GET /api/session/{sessionID}/form/{formID}", expect: { /data/state: { status: answered, answer: *answer } } }
---
id: form/cancelled
claim: A pending form can be cancelled, which is final.
steps:
  - session: {}
  - { call: "POST /api/session/{sessionID}/form", body: { title: Questions, fields: [{ key: name, type: string }] }, keep: { formID: /data/id } }
  - { call: "DELETE /api/session/{sessionID}/form/{formID}", query: { message: not now } }
  - { await: form.cancelled, where: { /data/id: $formID } }
  - { call: "GET /api/session/{sessionID}/form", expect: { /data: [] } }
  - { call: "POST /api/session/{sessionID}/form/{formID}/reply", body: { answer: { name: late } }, status: 409 }
  - { call: "GET /api/session/{sessionID}/form/{formID}", expect: { /data/state: { status: cancelled, message: not now } } }
  - { call: "POST /api/session/{sessionID}/form", body: { title: Questions, fields: [{ key: name, type: string }] }, keep: { formID: /data/id } }
  - { call: "DELETE /api/session/{sessionID}/form/{formID}", shows: [message] }
  - { call: "GET /api/session/{sessionID}/form/{formID}", expect: { /data/state: { status: cancelled } } }
---
id: form/fields/kept
claim: A form keeps its id, its metadata and all that its fields say, and holds an answer to their bounds.
steps:
  - session: {}
  - call: &raise POST /api/session/{sessionID}/form
    body: &bare { title: Bare, fields: [{ key: name, type: string }] }
    contains: { /data: *bare }
    missing: [/data/metadata]
  - call: *raise
    shows: [id, title, metadata, fields]
    keep: { formID: /data/id }
    body:
      id: frm_$sessionID
      title: Furnished
      metadata: { from: host }
      fields: &fields
        - { key: code, type: string, title: Code, description: Two or three letters, required: true, minLength: 2, maxLength: 3, pattern: "^[a-z]+", placeholder: abc }
        - { key: mail, type: string, format: email, hidden: true, default: a@example.invalid }
        - { key: count, type: integer, minimum: 1, maximum: 9, default: 5, when: [{ key: code, op: neq, value: none }] }
        - { key: tags, type: multiselect, minItems: 1, maxItems: 2, custom: true, options: [{ value: a, label: A, description: The first }] }
        - { key: site, type: external, url: "http://127.0.0.1/sign" }
  - call: GET /api/session/{sessionID}/form/{formID}
    expect: { /data/id: frm_$sessionID, /data/title: Furnished, /data/metadata: { from: host }, /data/fields: *fields }
  - &refused
    call: &reply POST /api/session/{sessionID}/form/{formID}/reply
    body: { answer: { <<: &fit { code: abc, mail: b@example.invalid, count: 1, tags: [a, own], site: true }, code: a } }
    status: 400
    expect: { /_tag: FormInvalidAnswerError }
  - { <<: *refused, body: { answer: { <<: *fit, code: abcd } } }
  - { <<: *refused, body: { answer: { <<: *fit, code: "12" } } }
  - { <<: *refused, body: { answer: { <<: *fit, mail: nobody } } }
  - { <<: *refused, body: { answer: { <<: *fit, count: 0 } } }
  - { <<: *refused, body: { answer: { <<: *fit, tags: [] } } }
  - { <<: *refused, body: { answer: { <<: *fit, tags: [a, b, c] } } }
  - { call: *reply, body: { answer: *fit }, shows: [answer] }
  - { call: "GET /api/session/{sessionID}/form/{formID}", expect: { /data/state/answer: *fit } }
---
id: form/fields/typed
claim: "Fields are typed: an answer that does not fit them is refused, and the form stays pending."
steps:
  - session: {}
  - call: POST /api/session/{sessionID}/form
    keep: { formID: /data/id }
    body:
      title: Questions
      fields:
        - { key: name, type: string, required: true }
        - { key: count, type: integer, maximum: 10 }
        - { key: ratio, type: number }
        - { key: sure, type: boolean }
        - { key: tags, type: multiselect, options: [{ value: a, label: A }, { value: b, label: B }] }
  - &refused { call: &reply "POST /api/session/{sessionID}/form/{formID}/reply", body: { answer: {} }, status: 400, expect: { /_tag: FormInvalidAnswerError } }
  - { <<: *refused, body: { answer: { name: 1 } } }
  - { <<: *refused, body: { answer: { name: x, count: 1.5 } } }
  - { <<: *refused, body: { answer: { name: x, count: 11 } } }
  - { <<: *refused, body: { answer: { name: x, ratio: half } } }
  - { <<: *refused, body: { answer: { name: x, sure: "yes" } } }
  - { <<: *refused, body: { answer: { name: x, tags: [c] } } }
  - { <<: *refused, body: { answer: { name: x, unasked: "y" } } }
  - { call: "GET /api/session/{sessionID}/form/{formID}", expect: { /data/state/status: pending } }
  - { call: *reply, body: { answer: &fit { name: x, count: 10, ratio: 0.5, sure: false, tags: [a, b] } } }
  - { call: "GET /api/session/{sessionID}/form/{formID}", expect: { /data/state/answer: *fit } }
---
id: form/fields/conditional
claim: A field with a visibility condition takes an answer exactly when the condition holds.
steps:
  - session: {}
  - &raise
    call: POST /api/session/{sessionID}/form
    keep: { formID: /data/id }
    body:
      title: Questions
      fields:
        - &more { key: more, type: boolean, required: true }
        - &detail { key: detail, type: string, required: true, when: [{ key: more, op: eq, value: true }] }
  - &refused { call: &reply "POST /api/session/{sessionID}/form/{formID}/reply", body: { answer: { more: false, detail: x } }, status: 400, expect: { /_tag: FormInvalidAnswerError } }
  - { call: *reply, body: { answer: { more: false } } }
  - *raise
  - { <<: *refused, body: { answer: { more: true } } }
  - { call: *reply, body: { answer: { more: true, detail: x } } }
  # A condition may only look at an earlier field.
  - { call: "POST /api/session/{sessionID}/form", body: { title: Backwards, fields: [*detail, *more] }, status: 400 }
