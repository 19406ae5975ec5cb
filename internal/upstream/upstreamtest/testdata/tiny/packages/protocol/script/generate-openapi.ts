import { document } from "../src/api"

await Bun.write(new URL("../openapi.json", import.meta.url), JSON.stringify(document, null, 2) + "\n")
