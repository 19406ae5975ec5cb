# A little of everything that the diff reads.
openapi: 3.1.0
info: {title: t, version: "1"}
servers: [{url: /v1}]
security: [{basic: []}]
paths:
  /a/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: string, pattern: "^a"}}]
    post:
      operationId: a.create
      security: [{oauth: [read]}, {}]
      parameters:
        - $ref: "#/components/parameters/Where"
        - {name: X-A, in: header, content: {application/json: {schema: {type: array, items: {type: integer}}}}}
      requestBody: {$ref: "#/components/requestBodies/Body"}
      responses:
        "200":
          description: ""
          headers: {X-B: {required: true, schema: {type: integer, minimum: 0}}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Union"}}}
        4XX: {$ref: "#/components/responses/Error"}
      callbacks:
        done: {"{$request.body#/url}": {post: {responses: {"204": {description: ""}}}}}
  /events/*:
    get:
      operationId: event.subscribe
      x-websocket: false
      responses:
        default:
          description: ""
          content:
            text/event-stream:
              schema:
                properties:
                  data: {type: string, contentMediaType: application/json, contentSchema: {$ref: "#/components/schemas/Union"}}
              x-effect-stream: {encoding: sse, failureEvent: failure, causeSchema: {type: array}, errorSchema: {not: {}}}
webhooks:
  hook: {post: {requestBody: {$ref: "#/components/requestBodies/Body"}, responses: {"200": {description: ""}}}}
components:
  securitySchemes:
    basic: {type: http, scheme: basic}
    oauth: {type: oauth2, flows: {clientCredentials: {tokenUrl: /token, scopes: {read: ""}}}}
  parameters:
    Where: {name: where, in: query, style: deepObject, explode: true, schema: {type: object, properties: {dir: {type: string}}}}
  requestBodies:
    Body:
      required: true
      content:
        application/json: {schema: {$ref: "#/components/schemas/Tree"}}
        multipart/form-data: {schema: {properties: {file: {type: string}}}, encoding: {file: {contentType: image/png}}}
  responses:
    Error: {description: "", content: {"*/*": {schema: {enum: [a, 1, null]}}}}
  schemas:
    Union:
      oneOf: [{$ref: "#/components/schemas/Leaf"}, {$ref: "#/components/schemas/Tree"}]
      discriminator: {propertyName: type, mapping: {leaf: "#/components/schemas/Leaf"}}
    Leaf:
      type: object
      required: [type]
      properties:
        type: {const: leaf}
        size: {type: [number, "null"], multipleOf: 2, exclusiveMaximum: 9, readOnly: true}
      patternProperties: {"^x": {type: string, maxLength: 3, format: uri, default: a}}
      additionalProperties: false
    Tree:
      allOf: [{required: [type], properties: {type: {enum: [tree]}}}]
      properties:
        kids: {type: array, prefixItems: [true], items: {$ref: "#/components/schemas/Union"}, uniqueItems: true, minItems: 1}
      if: {required: [a]}
      then: {dependentRequired: {a: [b]}}
      unevaluatedProperties: {type: integer}
