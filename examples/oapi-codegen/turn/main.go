// Command turn runs one turn with the generated client, and reads the files that its arguments name.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"

	"github.com/tmaxmax/go-sse"

	opencode "example.com/oapi-codegen/generated"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	client, err := opencode.NewClientWithResponses(os.Getenv("OPENCODE_URL"), opencode.WithRequestEditorFn(func(_ context.Context, r *http.Request) error {
		r.SetBasicAuth("opencode", os.Getenv("OPENCODE_PASSWORD"))
		return nil
	}))
	if err != nil {
		return err
	}
	created, err := client.SessionCreateWithResponse(ctx, opencode.SessionCreateJSONRequestBody{Title: new("oapi-codegen")})
	if err := succeeded(created, err); err != nil {
		return err
	}
	session := created.JSON200.Data.Id
	if err := follow(ctx, client, session); err != nil {
		return err
	}
	if err := printMessages(ctx, client, session); err != nil {
		return err
	}
	for _, path := range os.Args[1:] {
		file, err := client.FsReadWithResponse(ctx, path, nil)
		if err := succeeded(file, err); err != nil {
			return err
		}
		fmt.Printf("%s: %s\n", path, file.Body)
	}
	return nil
}

// succeeded makes an error of a status, which the client does not.
func succeeded(answer interface{ StatusCode() int }, err error) error {
	if err == nil && answer.StatusCode() != http.StatusOK {
		return fmt.Errorf("%T has status %d", answer, answer.StatusCode())
	}
	return err
}

func follow(ctx context.Context, client *opencode.ClientWithResponses, session string) error {
	// EventSubscribeWithResponse would wait for the end of the stream.
	stream, err := client.EventSubscribe(ctx)
	if err != nil {
		return err
	}
	defer stream.Body.Close()
	if stream.StatusCode != http.StatusOK {
		return fmt.Errorf("the stream has status %s", stream.Status)
	}
	for frame, err := range sse.Read(stream.Body, &sse.ReadConfig{MaxEventSize: 16 << 20}) {
		if err != nil {
			return err
		}
		var tagged opencode.V2EventTagged
		if err := json.Unmarshal([]byte(frame.Data), &tagged); err != nil {
			return err
		}
		event, err := tagged.ValueByDiscriminator()
		if err != nil {
			log.Print("left out: ", err) // a plugin's event, or one of a later release
		}
		switch event := event.(type) {
		case opencode.V2EventServerConnected:
			// From here on no event is missed.
			if err := succeeded(client.SessionPromptWithResponse(ctx, session, opencode.SessionPromptJSONRequestBody{Text: "Hello"})); err != nil {
				return err
			}
		case opencode.SessionTextDelta:
			if event.Data.SessionID == session {
				fmt.Println("delta:", event.Data.Delta)
			}
		case opencode.SessionExecutionFailed:
			if event.Data.SessionID == session {
				return errors.New(event.Data.Error.Message)
			}
		case opencode.SessionExecutionSucceeded:
			if event.Data.SessionID == session {
				return nil
			}
		}
	}
	return errors.New("the stream ended before the turn did")
}

func printMessages(ctx context.Context, client *opencode.ClientWithResponses, session string) error {
	page, err := client.SessionMessageListWithResponse(ctx, session, &opencode.SessionMessageListParams{Order: new(opencode.SessionMessageListParamsOrderAsc)})
	if err := succeeded(page, err); err != nil {
		return err
	}
	for _, item := range page.JSON200.Data {
		message, err := item.ValueByDiscriminator()
		if err != nil {
			return err
		}
		switch message := message.(type) {
		case opencode.SessionMessageUser:
			fmt.Println("user:", message.Text)
		case opencode.SessionMessageAssistant:
			for _, item := range message.Content {
				part, err := item.ValueByDiscriminator()
				if err != nil {
					return err
				}
				if part, ok := part.(opencode.SessionMessageAssistantText); ok {
					fmt.Println("assistant:", part.Text)
				}
			}
		}
	}
	return nil
}
