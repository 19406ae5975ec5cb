// Prints the OpenAPI document that upstream's API definition projects to.
// ocsnap runs this file under Node and normalises what it prints.
import { ClientApi } from "@opencode/protocol/client";

// Effect moved this module out of "unstable" in 4.0.
const httpApi = await import("effect/http-api").catch((error) => {
  if (error.code !== "ERR_MODULE_NOT_FOUND") throw error;
  return import("effect/unstable/httpapi");
});

const document = httpApi.OpenApi.fromApi(ClientApi);

process.stdout.write(JSON.stringify(document));
