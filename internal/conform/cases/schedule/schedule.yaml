id: schedule/fields
claim: A schedule keeps its name, time, condition and end, and is listed for its own session alone.
unix: true
steps:
  - { session: {}, as: other }
  - session: {}
  - call: &create POST /api/experimental/schedule
    body: { sessionID: $other, prompt: once, when: { at: "2099-01-01T09:00:00", tz: Asia/Tokyo } }
    expect: { /data/sessionID: $other, /data/action/prompt: once, /data/nextDueAt: 4070908800000, /data/tz: Asia/Tokyo }
    missing: [/data/name, /data/if, /data/until, /data/endsAt]
    keep: { once: /data/id }
  - call: *create
    body: { sessionID: $sessionID, prompt: yearly, name: New year, when: { cron: "0 0 1 1 *" }, ends: { at: "2099-01-01T00:00:00Z", times: 3 } }
    expect: { /data/action/prompt: yearly, /data/name: New year, /data/when/cron: "0 0 1 1 *", /data/endsAt: 4070908800000, /data/remainingRuns: 3 }
  - call: *create
    body: { sessionID: $sessionID, prompt: later, when: { in: 2 hours }, ends: { after: 3 hours } }
    expect: { /data/when/in: 2 hours }
    present: [/data/endsAt]
  - { call: *create, body: { sessionID: $sessionID, prompt: never, when: { in: 2 hours }, ends: { after: 1 hour } }, status: 400 }
  - call: *create
    body: { <<: &hourly { sessionID: $sessionID, prompt: check, when: { every: 1 hour } }, if: { run: echo a, is: b } }
    expect: { /data/if: { type: shell, run: echo a, is: b }, /data/when/every: 1 hour }
  - call: *create
    body: { <<: *hourly, if: { run: echo b, matches: c+ } }
    expect: { /data/if: { type: shell, run: echo b, matches: c+ } }
  - call: *create
    body: { <<: *hourly, if: { run: echo c, changes: true } }
    expect: { /data/if: { type: shell, run: echo c, changes: true } }
  - call: *create
    body: { <<: *hourly, if: { code: return false } }
    expect: { /data/if: { type: code, code: return false } }
  - call: *create
    body: { <<: *hourly, until: { run: echo a, is: b } }
    expect: { /data/until: { type: shell, run: echo a, is: b } }
  - call: *create
    body: { <<: *hourly, until: { run: echo b, matches: c+ } }
    expect: { /data/until: { type: shell, run: echo b, matches: c+ } }
  - call: *create
    body: { <<: *hourly, until: { run: echo c, changes: true } }
    expect: { /data/until: { type: shell, run: echo c, changes: true } }
  - call: *create
    body: { <<: *hourly, until: { code: return false } }
    expect: { /data/until: { type: code, code: return false } }
    shows: [sessionID, prompt, name, when, if, until, ends]
  - { call: &list GET /api/experimental/schedule, query: { sessionID: $other }, expect: { /data/*/id: [$once] } }
  - { call: *list, query: { sessionID: $sessionID }, count: { /data: 10 }, shows: [sessionID] }
  - call: DELETE /api/session/{sessionID}
