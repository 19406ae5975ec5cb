package generate

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

const generateImage = "POST /api/experimental/generate/image"

var imageModel = scene.ModelRef{ID: mockmodel.ImageModelID, ProviderID: mockmodel.ImageProviderID}

type imageRequest struct {
	Prompt     string         `json:"prompt"`
	Model      scene.ModelRef `json:"model"`
	Images     []upload       `json:"images,omitempty"`
	N          int            `json:"n,omitempty"`
	Aspect     string         `json:"aspect,omitempty"`
	Resolution string         `json:"resolution,omitempty"`
}

type upload struct {
	Data []byte `json:"data"`
	Mime string `json:"mime"`
}

func image(t *runner.T) {
	type picture struct{ Data, Mime string }
	dot := picture{Data: mockmodel.Picture, Mime: "image/png"}
	for _, test := range []struct {
		imageRequest
		images []picture
		size   string
	}{
		{imageRequest{N: 2, Aspect: "4:1", Resolution: "1K"}, []picture{dot, dot}, "2048x512"},
		{imageRequest{Aspect: "1:1", Resolution: "2K"}, []picture{dot}, "2048x2048"},
	} {
		test.Prompt, test.Model = unique(), imageModel
		t.Equal("images", runner.Data[struct{ Images []picture }](t, generateImage, runner.JSON(test.imageRequest)).Images, test.images)
		asked := scene.Asked(t, mockmodel.Match{Kind: mockmodel.Image, Prompt: test.Prompt})
		t.Equal("model asked", asked.Model, imageModel.ID)
		var wire struct{ Size string }
		t.Must(json.Unmarshal(asked.Body, &wire))
		t.Equal("size asked for", wire.Size, test.size)
	}
	refusesOtherModels(t, generateImage, imageModel, func(model scene.ModelRef) runner.Option {
		return runner.JSON(imageRequest{Prompt: unique(), Model: model})
	})
	t.Shows(generateImage, "prompt", "n", "aspect", "resolution")
}

// editImage needs a provider of its own, since an edit comes as a form, which the mock model does not read.
func editImage(t *runner.T) {
	received := make(chan upload, 2)
	url := fixture.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var got upload
		if file, header, err := r.FormFile("image[]"); err == nil {
			got.Mime = header.Header.Get("Content-Type")
			got.Data, _ = io.ReadAll(file) // what is lacking shows as a mismatch
		}
		select {
		case received <- got:
		default:
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"data": [{"b64_json": %q}]}`, mockmodel.Picture)
	}))
	t = t.Launch(&runner.Profile{Config: fmt.Sprintf(`{"providers": {%q: {"settings": {"baseURL": %q}}}}`, imageModel.ProviderID, url)})
	for _, sent := range []upload{{[]byte("first"), "image/png"}, {[]byte("second"), "image/webp"}} {
		t.Call(http.StatusOK, generateImage, runner.JSON(imageRequest{Prompt: "edit", Model: imageModel, Images: []upload{sent}}))
		if t.True(len(received) > 0, "the model was not asked") {
			t.Equal("the picture that the model got", <-received, sent)
		}
	}
	t.Shows(generateImage, "images")
}
