package watchlist

import "github.com/ocsnap/ocsnap/sourcewatch"

const clientChunks = "@opencode/client/dist/chunks/*.js"

// places is the default watch list. The first anchor of each picks its file.
var places = []place{
	{
		npm: "@opencode/protocol/dist/groups/pty.js",
		git: "packages/protocol/src/groups/pty.ts",
		anchors: []sourcewatch.Anchor{{
			Text:     `PTY_CONNECT_TICKET_QUERY = "ticket"`,
			Behavior: "A WebSocket upgrade may carry a ticket in the query in place of Basic credentials.",
		}, {
			Text:     `PTY_CONNECT_TOKEN_HEADER = "x-opencode-ticket"`,
			Behavior: "Asking for a ticket takes the header x-opencode-ticket.",
		}, {
			Text:     `"cursor", PTY_CONNECT_TICKET_QUERY]`,
			Behavior: "A PTY connection resumes from the cursor in its query.",
		}},
	},
	{
		npm: "@opencode/protocol/dist/groups/persistent-pty.js",
		git: "packages/protocol/src/groups/persistent-pty.ts",
		anchors: []sourcewatch.Anchor{{
			Text:     `"cursor", "role", "attachment_id", "takeover", "input_protocol"`,
			Behavior: "A persistent PTY connection chooses its role, takeover and input framing in the query.",
		}},
	},
	{
		npm: "@opencode/protocol/dist/groups/mcp.js",
		git: "packages/protocol/src/groups/mcp.ts",
		anchors: []sourcewatch.Anchor{{
			Text:     "One JSON-RPC message per text frame",
			Behavior: "A client hosts an MCP server over a WebSocket, one JSON-RPC message in each text frame.",
		}},
	},
	{
		npm: "@opencode/protocol/dist/groups/event.js",
		git: "packages/protocol/src/groups/event.ts",
		anchors: []sourcewatch.Anchor{{
			Text:     `Schema.Literal("server.connected")`,
			Behavior: "The live stream opens with server.connected.",
		}, {
			Text:     `Schema.TemplateLiteral(["rpc.", Schema.String])`,
			Behavior: "Plugin notifications ride the live stream under types that start with rpc.",
		}, {
			Text:     "a slow consumer overflows",
			Behavior: "The live stream is volatile: a reader that falls behind loses it, and nothing is replayed.",
		}},
	},
	{
		npm: "@opencode/schema/dist/event.js",
		git: "packages/schema/src/event.ts",
		anchors: []sourcewatch.Anchor{{
			Text:     "aggregateID: Schema.String, seq: Seq, version: Version",
			Behavior: "A durable event carries its aggregate, sequence number and version; an ephemeral one does not.",
		}},
	},
	{
		npm: "@opencode/schema/dist/event-log.js",
		git: "packages/schema/src/event-log.ts",
		anchors: []sourcewatch.Anchor{{
			Text:     `Schema.Literal("log.synced")`,
			Behavior: "The session log marks the end of its replay with log.synced.",
		}},
	},
	{
		npm: clientChunks,
		git: "packages/client/src/promise/generated/client.ts",
		anchors: []sourcewatch.Anchor{{
			Text:     `line.startsWith("data:")`,
			Behavior: "Upstream's client reads only the data lines of an SSE frame, as JSON, and ignores event, id and comments.",
		}},
	},
	{
		npm: clientChunks,
		git: "packages/client/src/solid/pty.ts",
		anchors: []sourcewatch.Anchor{{
			Text:     `url.searchParams.set("input_protocol", "1")`,
			Behavior: "Upstream's client sends framed input, protocol 1, to a persistent PTY.",
		}, {
			Text:     "view.setUint16(1, size.cols)",
			Behavior: "An input frame is a kind byte, columns and rows as big-endian 16-bit numbers, then the data.",
		}},
	},
	{
		npm: "@opencode/client/dist/promise/service.js",
		git: "packages/client/src/promise/service.ts",
		anchors: []sourcewatch.Anchor{{
			Text:     `["opencode", "serve", "--service"]`,
			Behavior: "The background service is started as opencode serve --service.",
		}, {
			Text:     `signal(info.pid, "SIGTERM")`,
			Behavior: "The background service is stopped by SIGTERM to the pid in its registration file.",
		}},
	},
	{
		npm: clientChunks,
		git: "packages/client/src/service-probe.ts",
		anchors: []sourcewatch.Anchor{{
			Text:     `"opencode", "service.json"`,
			Behavior: "The registration file is opencode/service.json in the state folder.",
		}, {
			Text:     "left.id === right.id && left.version === right.version && left.url === right.url && left.pid === right.pid",
			Behavior: "A registration's identity is its id, version, url and pid, never the password.",
		}, {
			Text:     `new URL("/api/info", info.url)`,
			Behavior: "A service is alive when /api/info answers with the registered pid and version.",
		}, {
			Text:     `username: "opencode"`,
			Behavior: "Credentials are Basic, for the user opencode.",
		}},
	},
	{
		npm: clientChunks,
		git: "packages/client/src/pty-handoff.ts",
		anchors: []sourcewatch.Anchor{{
			Text:     "OPENCODE_PTY_HANDOFF",
			Behavior: "Persistent terminals pass to the next server through OPENCODE_PTY_HANDOFF.",
		}},
	},
}
