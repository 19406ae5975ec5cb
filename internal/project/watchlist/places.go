package watchlist

import "github.com/ocsnap/ocsnap/sourcewatch"

const clientChunks = "@opencode/client/dist/chunks/*.js"

// places is the default watch list. The first anchor of each picks its file.
// Files that change with every operation, such as the generated client, are
// left out: their diffs would bury the others.
var places = []place{
	{
		npm: "@opencode/protocol/dist/groups/pty.js",
		git: "packages/protocol/src/groups/pty.ts",
		anchors: []sourcewatch.Anchor{{
			Text:     `PTY_CONNECT_TICKET_QUERY = "ticket"`,
			Behavior: "A WebSocket upgrade may carry a ticket in the query in place of Basic credentials.",
			Cases:    []string{"*/upgrade/ticket*"},
		}, {
			Text:     `PTY_CONNECT_TOKEN_HEADER = "x-opencode-ticket"`,
			Behavior: "Asking for a ticket takes the header x-opencode-ticket.",
			Cases:    []string{"*/upgrade/mint"},
		}, {
			Text:     `"cursor", PTY_CONNECT_TICKET_QUERY]`,
			Behavior: "A PTY connection resumes from the cursor in its query.",
			Cases:    []string{"pty/cursor", "pty/reconnect"},
		}},
	},
	{
		npm: "@opencode/protocol/dist/groups/persistent-pty.js",
		git: "packages/protocol/src/groups/persistent-pty.ts",
		anchors: []sourcewatch.Anchor{{
			Text:     `"cursor", "role", "attachment_id", "takeover", "input_protocol"`,
			Behavior: "A persistent PTY connection chooses its role, takeover and input framing in the query.",
			Cases:    []string{"persistent-pty/attach", "persistent-pty/roles", "persistent-pty/replay"},
		}},
	},
	{
		npm: "@opencode/protocol/dist/groups/mcp.js",
		git: "packages/protocol/src/groups/mcp.ts",
		anchors: []sourcewatch.Anchor{{
			Text:     "One JSON-RPC message per text frame",
			Behavior: "A client hosts an MCP server over a WebSocket, one JSON-RPC message in each text frame.",
			Cases:    []string{"client-mcp/handshake", "client-mcp/tool-call"},
		}},
	},
	{
		npm: "@opencode/protocol/dist/groups/event.js",
		git: "packages/protocol/src/groups/event.ts",
		anchors: []sourcewatch.Anchor{{
			Text:     "HttpApiSchema.StreamSse({ data: EventSchema })",
			Behavior: "The live stream is SSE, with one event as JSON in the data of each frame.",
			Cases:    []string{"event/stream", "protocol/event-line"},
		}, {
			Text:     `Schema.Literal("server.connected")`,
			Behavior: "The live stream opens with server.connected.",
			Cases:    []string{"event/stream/greeting"},
		}, {
			Text:     `Schema.TemplateLiteral(["rpc.", Schema.String])`,
			Behavior: "Plugin notifications ride the live stream under types that start with rpc.",
			Cases:    []string{"plugin/rpc/notification"},
		}, {
			Text:     "a slow consumer overflows",
			Behavior: "The live stream is volatile: a reader that falls behind loses it, and nothing is replayed.",
			Cases:    []string{"event/stream/overflow*", "event/stream/no-replay"},
		}},
	},
	{
		npm: "@opencode/schema/dist/event.js",
		git: "packages/schema/src/event.ts",
		anchors: []sourcewatch.Anchor{{
			Text:     "aggregateID: Schema.String, seq: Seq, version: Version",
			Behavior: "A durable event carries its aggregate, sequence number and version; an ephemeral one does not.",
			Cases:    []string{"event/durable"},
		}},
	},
	{
		npm: "@opencode/schema/dist/event-log.js",
		git: "packages/schema/src/event-log.ts",
		anchors: []sourcewatch.Anchor{{
			Text:     `Schema.Literal("log.synced")`,
			Behavior: "The session log marks the end of its replay with log.synced.",
			Cases:    []string{"event/log"},
		}},
	},
	{
		npm: clientChunks,
		git: "packages/client/src/shared-events.ts",
		anchors: []sourcewatch.Anchor{{
			Text:     `item.value.type === "server.connected"`,
			Behavior: "One connection to the live stream serves every subscriber, and server.connected tells them that it is open.",
			Cases:    []string{"event/stream/greeting", "event/stream/delivers"},
		}},
	},
	{
		npm: clientChunks,
		git: "packages/client/src/solid/pty.ts",
		anchors: []sourcewatch.Anchor{{
			Text:     `url.searchParams.set("input_protocol", "1")`,
			Behavior: "Upstream's client sends framed input, protocol 1, to a persistent PTY.",
			Cases:    []string{"persistent-pty/input"},
		}, {
			Text:     "view.setUint16(1, size.cols)",
			Behavior: "An input frame is a kind byte, columns and rows as big-endian 16-bit numbers, then the data.",
			Cases:    []string{"persistent-pty/input/framed"},
		}},
	},
	{
		npm: "@opencode/client/dist/promise/service.js",
		git: "packages/client/src/promise/service.ts",
		anchors: []sourcewatch.Anchor{{
			Text:     `["opencode", "serve", "--service"]`,
			Behavior: "The background service is started as opencode serve --service.",
			Cases:    []string{"service/contender", "service/lifecycle"},
		}, {
			Text:     `signal(info.pid, "SIGTERM")`,
			Behavior: "The background service is stopped by SIGTERM to the pid in its registration file.",
			Cases:    []string{"service/lifecycle", "service/stale/reused-pid"},
		}},
	},
	{
		npm: clientChunks,
		git: "packages/client/src/service-probe.ts",
		anchors: []sourcewatch.Anchor{{
			Text:     `"opencode", "service.json"`,
			Behavior: "The registration file is opencode/service.json in the state folder.",
			Cases:    []string{"service/registration", "service/unregistered"},
		}, {
			Text:     "left.id === right.id && left.version === right.version && left.url === right.url && left.pid === right.pid",
			Behavior: "A registration's identity is its id, version, url and pid, never the password.",
			Cases:    []string{"service/registration", "service/contender/other-port"},
		}, {
			Text:     `new URL("/api/info", info.url)`,
			Behavior: "A service is alive when /api/info answers with the registered pid and version.",
			Cases:    []string{"service/stale", "identity/info"},
		}, {
			Text:     `username: "opencode"`,
			Behavior: "Credentials are Basic, for the user opencode.",
			Cases:    []string{"auth/exact-credential", "*/upgrade/credential"},
		}},
	},
	{
		npm: clientChunks,
		git: "packages/client/src/pty-handoff.ts",
		anchors: []sourcewatch.Anchor{{
			Text:     "OPENCODE_PTY_HANDOFF",
			Behavior: "Persistent terminals pass to the next server through OPENCODE_PTY_HANDOFF.",
			Cases:    []string{"persistent-pty/handoff"},
		}},
	},
}
