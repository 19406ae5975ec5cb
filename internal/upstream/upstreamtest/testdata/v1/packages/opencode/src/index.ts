import { document } from "@opencode/protocol/src/api"

if (process.argv[2] !== "generate") throw new Error("this would start the terminal interface")
console.log(JSON.stringify(document, null, 2))
