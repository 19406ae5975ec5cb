// What upstream's generator comes to for releases before 2.3.0.
import { format } from "prettier"
import { ClientApi } from "../dist/client.js"

const { OpenApi } = await import("effect/http-api").catch(() => import("effect/unstable/httpapi"))
const document = OpenApi.fromApi(ClientApi)
const schemas = Object.entries(document.components.schemas)
document.components.schemas = Object.fromEntries(schemas.sort(([a], [b]) => (a < b ? -1 : 1)))
const text = await format(JSON.stringify(document, null, 2), { parser: "json", printWidth: 120 })
await Bun.write(new URL("../openapi.json", import.meta.url), text)
