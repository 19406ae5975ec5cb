package changes

// A Rule is one kind of change. Where the change was made is not part of it:
// a finding's class follows from the rule and the direction.
type Rule struct {
	ID string `json:"id"`
	// Wire and Source are the gravest classes that a finding of the rule has.
	Wire    Class  `json:"wire"`
	Source  Class  `json:"source"`
	Summary string `json:"summary"`

	// groupAt is the number of places from which the same change is a group.
	groupAt int
	// keywords are where an object is edited for a change of the rule.
	keywords []string
	// all sums up a group of the rule whose places differ in their detail.
	all string
}

var catalogue []*Rule

// Rules returns every rule. Their ids never change.
func Rules() []Rule {
	rules := make([]Rule, len(catalogue))
	for i, r := range catalogue {
		rules[i] = *r
	}
	return rules
}

func rule(id string, wire, source Class, summary string) *Rule {
	r := &Rule{ID: id, Wire: wire, Source: source, Summary: summary, groupAt: 2}
	catalogue = append(catalogue, r)
	return r
}

// common marks a change that two unrelated places may well have in common.
func (r *Rule) common() *Rule {
	r.groupAt = 3
	return r
}

func (r *Rule) at(keywords ...string) *Rule {
	r.keywords = keywords
	return r
}

// gathered makes one group of all the rule's findings.
func (r *Rule) gathered(all string) *Rule {
	r.all = all
	return r
}

// Operations.
var (
	operationAdded     = rule("operation-added", Safe, Safe, "A route is new.").gathered("operations added")
	operationRemoved   = rule("operation-removed", Breaking, Breaking, "A route is gone.")
	operationMoved     = rule("operation-moved", Breaking, Safe, "A route is gone, and its operation id is on a new one.")
	operationIDChanged = rule("operation-id-changed", Safe, Breaking, "A route has another operation id.").common().at("operationId")
	operationIDMoved   = rule("operation-id-moved", Safe, Breaking, "A route's operation id now names another route.").at("operationId")
	webhookAdded       = rule("webhook-added", Strict, Safe, "The server may make a new kind of call: a webhook or a callback.")
	webhookRemoved     = rule("webhook-removed", Safe, Breaking, "A webhook or a callback is gone.")
	serverChanged      = rule("server-changed", Breaking, Safe, "The base path of the routes changed.")
	securityChanged    = rule("security-changed", Breaking, Safe, "The credentials that an operation accepts changed.")
	webSocketChanged   = rule("websocket-changed", Breaking, Safe, "An operation began or ceased to be a WebSocket (x-websocket).").at("x-websocket")
	deprecationChanged = rule("deprecation-changed", Safe, Safe, "Something began or ceased to be deprecated.").at("deprecated")
	invalidChanged     = rule("invalid-changed", Breaking, Safe, "Something changed that is not valid OpenAPI and has no plain meaning.")
)

// Parameters, bodies and responses.
var (
	parameterAdded   = rule("parameter-added", Breaking, Safe, "A parameter is new; that breaks if it is required.")
	parameterRemoved = rule("parameter-removed", Breaking, Breaking, "A parameter is gone.")
	parameterRenamed = rule("parameter-renamed", Safe, Breaking, "A parameter has another name for the same bytes, as in a path.").at("name")
	requiredChanged  = rule("required-changed", Breaking, Safe, "A parameter, a header or a request body began or ceased to be required.").at("required")
	encodingChanged  = rule("encoding-changed", Breaking, Safe, "A value is serialised in another way: style, explode, content or encoding.").at("style", "explode", "encoding", "content")
	bodyAdded        = rule("body-added", Breaking, Safe, "A body is new; that breaks if a request must have it.")
	bodyRemoved      = rule("body-removed", Breaking, Breaking, "A request's or a response's body is gone.")
	mediaTypeChanged = rule("media-type-changed", Breaking, Safe, "A body lost or gained a media type.")
	statusAdded      = rule("status-added", Breaking, Safe, "A response status is new; a new error status is strict.")
	statusRemoved    = rule("status-removed", Breaking, Breaking, "A response status is gone; that breaks only for the answer to a webhook.")
	headerAdded      = rule("header-added", Breaking, Safe, "A header is new; that breaks only if a client must send it.")
	headerRemoved    = rule("header-removed", Breaking, Breaking, "A header is gone; that breaks if a response had to have it.")
	streamChanged    = rule("stream-changed", Breaking, Safe, "A stream's encoding or failure event changed (x-effect-stream).")
)

// Schemas.
var (
	typeChanged          = rule("type-changed", Breaking, Breaking, "A value may have other JSON types than before, null included.").common().at("type")
	schemaDropped        = rule("schema-dropped", Breaking, Breaking, "A value that was described may now be anything.").common()
	schemaImposed        = rule("schema-imposed", Breaking, Safe, "A value that could be anything is now described.").common()
	payloadUndescribed   = rule("payload-undescribed", Breaking, Breaking, "The JSON inside a string is no longer described (contentSchema).")
	payloadDescribed     = rule("payload-described", Breaking, Safe, "The JSON inside a string is now described (contentSchema).")
	propertyAdded        = rule("property-added", Breaking, Safe, "An object declares a new property.")
	propertyRemoved      = rule("property-removed", Breaking, Breaking, "An object no longer declares a property.")
	propertyRequired     = rule("property-now-required", Breaking, Safe, "A property is now required.")
	propertyOptional     = rule("property-now-optional", Breaking, Safe, "A property is no longer required.")
	otherPropertiesMoved = rule("undeclared-properties-changed", Breaking, Breaking, "An object began or ceased to allow undeclared properties.").common().at("additionalProperties", "unevaluatedProperties")
	enumValueAdded       = rule("enum-value-added", Breaking, Safe, "An enum has a new value.").at("enum", "const")
	enumValueRemoved     = rule("enum-value-removed", Breaking, Breaking, "An enum lost a value.").at("enum", "const")
	variantAdded         = rule("variant-added", Strict, Safe, "A tagged union has a variant with a new tag.").at("oneOf", "anyOf")
	variantRemoved       = rule("variant-removed", Breaking, Breaking, "A tagged union lost a variant.").at("oneOf", "anyOf")
	branchAdded          = rule("branch-added", Breaking, Breaking, "A union or an enum allows new values that no tag tells apart.").common()
	branchRemoved        = rule("branch-removed", Breaking, Breaking, "A union lost a branch that no tag told apart.").common()
	boundChanged         = rule("bound-changed", Breaking, Safe, "A limit on a number, a length or a count changed.").common()
	patternChanged       = rule("pattern-changed", Breaking, Safe, "A pattern matches other strings than before.")
	constraintChanged    = rule("constraint-changed", Breaking, Safe, "Another constraint changed, such as not, if or the overlap rule of oneOf.").common()
	formatChanged        = rule("format-changed", Breaking, Safe, "A format, contentEncoding or contentMediaType changed.").common().at("format", "contentEncoding", "contentMediaType")
	discriminatorChanged = rule("discriminator-changed", Breaking, Safe, "A discriminator reads another property or other values.").at("discriminator")
	defaultChanged       = rule("default-changed", Safe, Safe, "A default changed.").at("default")
	schemaUndecided      = rule("schema-undecided", Breaking, Safe, "A schema or a part of it changed, and what that does to its values is not known.")
)

// Components.
var (
	componentAdded   = rule("component-added", Safe, Safe, "A schema component is new.").gathered("components added")
	componentRemoved = rule("component-removed", Safe, Breaking, "A schema component is gone, inlined or unused.").gathered("components removed")
	componentRenamed = rule("component-renamed", Safe, Breaking, "A schema component has another name.").gathered("components renamed")
	componentMerged  = rule("component-merged", Safe, Breaking, "A schema component is gone in favour of an equal one.").gathered("components merged into equal ones")
)
