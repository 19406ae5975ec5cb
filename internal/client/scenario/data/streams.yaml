# The live stream. docs/scenarios.md explains the keys.
- id: stream/plain
  right: Deliver each event, in order.
  source: "The real server: frames have data lines only, though the document requires an event line."
  operation: &subscribe event.subscribe
  answers: [{ stream: "${open}data: $ended\n\ndata: $renamed\n\ndata: $succeeded\n\n" }]
  expect: { events: [delta, ended, renamed, succeeded] }

- id: stream/live
  right: Deliver an event when its frame ends, while the stream is still open.
  source: "The SSE standard: a blank line dispatches the event."
  operation: *subscribe
  answers: [{ stream: "${open}data: $ended\n\n", split: { after: $open } }]
  expect: &two { events: [delta, ended] }

- id: stream/split-frame
  right: Join a frame that arrives in two chunks.
  source: "The SSE standard: a stream is parsed by lines, wherever its chunks end."
  operation: *subscribe
  answers: [{ stream: "${open}data: $ended\n\n", split: { after: $open, plus: 40 } }]
  expect: *two

- id: stream/split-blank-line
  right: End a frame whose two line feeds arrive in two chunks.
  source: "The SSE standard: a stream is parsed by lines, wherever its chunks end."
  operation: *subscribe
  answers: [{ stream: "${open}data: $ended\n\ndata: $succeeded\n\n", split: { after: $ended, plus: 1 } }]
  expect: &three { events: [delta, ended, succeeded] }

- id: stream/split-character
  right: Join a character whose bytes arrive in two chunks.
  source: "The SSE standard: the whole stream is decoded as UTF-8."
  operation: *subscribe
  answers: [{ stream: "${open}data: $unicode\n\n", split: { after: é, plus: 2 } }]
  expect: { events: [delta, unicode] }

- id: stream/line-separator
  right: Keep U+2028 and U+0085 as text, since they end no line.
  source: "The SSE standard: only CR, LF and CRLF end a line."
  operation: *subscribe
  answers: [{ stream: "${open}data: $separators\n\n" }]
  expect: { events: [delta, separators] }

- id: stream/crlf
  right: Take CRLF as the end of a line.
  source: "The SSE standard: CR, LF and CRLF each end a line."
  operation: *subscribe
  answers: [{ stream: "${open}data: $ended\r\n\r\ndata: $succeeded\r\n\r\n" }]
  expect: *three

- id: stream/cr
  right: Take a lone CR as the end of a line.
  source: "The SSE standard: CR, LF and CRLF each end a line."
  operation: *subscribe
  answers: [{ stream: "${open}data: $ended\r\rdata: $succeeded\n\n" }]
  expect: *three

- id: stream/comments
  right: Ignore comments, between frames and within one.
  source: "The SSE standard: a line that starts with a colon is ignored. The real server sends one every 15 s."
  operation: *subscribe
  answers: [{ stream: "${open}: heartbeat\n\n:\n: data: {}\ndata: $ended\n: heartbeat\n\n" }]
  expect: *two

- id: stream/data-lines
  right: Join the data lines of a frame into one event.
  source: "The SSE standard: data lines are joined by line feeds."
  operation: *subscribe
  answers: [{ stream: "${open}data: ${ended.head}\ndata: ${ended.tail}\n\n" }]
  expect: *two

- id: stream/split-crlf
  right: Take CR and LF as one line ending, though a chunk ends between them.
  source: "The SSE standard: a CRLF pair is one line ending."
  operation: *subscribe
  answers: [{ stream: "${open}data: ${ended.head}\r\ndata: ${ended.tail}\r\n\r\n", split: { after: "\r" } }]
  expect: *two

- id: stream/no-space
  right: Read a data line that has no space after its colon.
  source: "The SSE standard: the space is optional."
  operation: *subscribe
  answers: [{ stream: "${open}data:$ended\n\n" }]
  expect: *two

- id: stream/other-fields
  right: Read a frame that also has id, event, retry and unknown lines.
  source: "The document declares id and event. The SSE standard defines retry, and ignores other fields."
  operation: *subscribe
  answers: [{ stream: "${open}id: 7\nevent: message\nretry: 100\nflavour: plain\ndata: $ended\n\n" }]
  expect: *two

- id: stream/byte-order-mark
  right: Skip a byte order mark at the start of the stream.
  source: "The SSE standard: one leading byte order mark is ignored."
  operation: *subscribe
  answers: [{ stream: "\uFEFFdata: $delta\n\ndata: $ended\n\n" }]
  expect: *two

- id: stream/huge-frame
  right: Deliver an event of 2 MiB whole.
  source: "The document sets no limit on an event's text, and the SSE standard none on a line."
  operation: *subscribe
  answers: [{ stream: "${open}data: $huge\n\ndata: $ended\n\n" }]
  expect: { events: [delta, huge, ended] }

- id: stream/overflow
  right: Deliver all of a burst of 4,096 events that comes before the stream ends.
  source: "The real server: on overflow, 2.1.2 sends the 4,096 events of its queue and ends the stream, with no failure frame."
  operation: *subscribe
  answers: [{ stream: "data: $connected\n\ndata: $flood\n\n" }]
  expect: { events: [flood] }

- id: stream/overflow-cut
  right: Deliver the burst. Events were then lost, so it is best to report an error or to reconnect.
  source: "The real server: on overflow, 2.2.5 closes the connection without ending the chunked body."
  clientsDiffer: true
  operation: *subscribe
  answers: [{ stream: "data: $connected\n\ndata: $flood\n\n", end: close }]
  expect: { events: [flood] }

- id: stream/clean-end
  right: End, report an error or reconnect. The caller must take any end as a loss of events.
  source: "The document: events during disconnection are missed. The SSE standard has a browser reconnect."
  clientsDiffer: true
  operation: *subscribe
  answers: [{ stream: $open }]
  expect: &one { events: [delta] }

- id: stream/end-in-frame
  right: Never deliver half a frame. Drop it, or report an error.
  source: "The SSE standard: an incomplete event at the end of a stream is discarded."
  clientsDiffer: true
  departs: The stream ends inside a frame.
  operation: *subscribe
  answers: [{ stream: "${open}data: ${ended.head}" }]
  expect: *one

- id: stream/reset
  right: After a connection reset it is best to report an error or to reconnect.
  source: "The document: events during disconnection are missed. The SSE standard has a browser reconnect."
  clientsDiffer: true
  operation: *subscribe
  answers: [{ stream: $open, end: reset }]
  expect: *one

- id: stream/failure-frame
  right: Report the failure frame as an error, or reconnect. It is no event.
  source: "The document: x-effect-stream names this frame as the stream's failureEvent."
  operation: *subscribe
  answers: [{ stream: "${open}event: effect/http-api/stream/failure\ndata: [{\"_tag\":\"Die\",\"defect\":\"overflow\"}]\n\n" }]
  expect: { events: [delta], ends: [error, reconnect] }

- id: stream/unauthorized
  right: Report a 401 on the stream as an error, and stop asking.
  source: "The SSE standard: a status other than 200 fails the connection for good. The document declares 401."
  operation: *subscribe
  answers: [{ status: 401, body: $unauthorized }]
  expect: { ends: [error] }

- id: stream/web-page
  right: Report an error when the stream turns out to be a web page.
  source: "The SSE standard: another content type fails the connection. The real server answers unknown paths with its web app."
  departs: The answer is HTML.
  operation: *subscribe
  answers: [{ type: text/html, body: $page }]
  expect: { ends: [error] }

- id: unknown/event-type
  right: Pass an event of an unknown type on, or leave it out, and go on to the next.
  source: "The real server: releases add event types."
  departs: The event's type is not in the document.
  operation: *subscribe
  answers: [{ stream: "${open}data: $novel\n\ndata: $ended\n\n" }]
  expect: { events: [delta, ended], optional: novel }

- id: unknown/event-field
  right: Deliver an event that has an unknown field.
  source: "The real server: releases add fields."
  departs: The event has a field that the document lacks.
  operation: *subscribe
  answers: [{ stream: "${open}data: ${ended.head}\"novel\":{\"a\":1},${ended.tail}\n\n" }]
  expect: *two
