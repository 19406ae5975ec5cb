package traffic

import (
	"embed"
	"slices"

	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
	"github.com/ocsnap/ocsnap/internal/traffic/withhold"
)

// Source holds the phrases of this package's findings and of the invariants', for a withhold.Vocabulary.
//
//go:embed *.go invariant/*.go
var Source embed.FS

// withheld copies the shape of an exchange. A field that is not named here is left out.
func withheld(v *withhold.Vocabulary, x *recorded.Exchange, address string) *recorded.Exchange {
	shape := &recorded.Exchange{
		Operation: x.Operation, Case: x.Case, Started: x.Started, Millis: x.Millis,
		Request: recorded.Request{
			Method: x.Request.Method, URL: address,
			Headers: withheldHeaders(v, x.Request.Headers), Body: withheldBody(v.Sent, x.Request.Body),
		},
		Error: v.Line(x.Error), FramesOmitted: x.FramesOmitted,
	}
	if res := x.Response; res != nil {
		shape.Response = &recorded.Response{Status: res.Status, Headers: withheldHeaders(v, res.Headers), Body: withheldBody(v.Received, res.Body)}
	}
	for _, f := range x.Frames {
		shapeOf := v.Received
		if f.Sent {
			shapeOf = v.Sent
		}
		shape.Frames = append(shape.Frames, recorded.Frame{
			Kind: f.Kind, Sent: f.Sent, Millis: f.Millis, Event: v.Line(f.Event), Code: f.Code, Data: *withheldBody(shapeOf, &f.Data),
		})
	}
	return shape
}

func withheldBody(shapeOf func(text string, cut bool) string, body *recorded.Body) *recorded.Body {
	if body == nil {
		return nil
	}
	shape := &recorded.Body{Size: body.Size, Truncated: body.Truncated}
	switch {
	case body.Base64:
		shape.Text = withhold.Placeholder
	case body.Text != "":
		shape.Text = shapeOf(body.Text, body.Truncated)
	}
	return shape
}

func withheldHeaders(v *withhold.Vocabulary, headers []recorded.Header) []recorded.Header {
	var shown []recorded.Header
	for _, h := range headers {
		if h.Name, h.Value = v.Header(h.Name, h.Value); !slices.Contains(shown, h) {
			shown = append(shown, h)
		}
	}
	return shown
}
