// Command turn runs one turn with the generated client, and reads the files that its arguments name.
// ogen skips the live stream, so this waits for the end of the turn.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	opencode "example.com/ogen/generated"
)

type password string

func (p password) BasicAuth(context.Context, opencode.OperationName) (opencode.BasicAuth, error) {
	return opencode.BasicAuth{Username: "opencode", Password: string(p)}, nil
}

// success returns the answer of type T, and ends the program on any other.
func success[T any](answer any, err error) *T {
	if err != nil {
		log.Fatal(err)
	}
	wanted, ok := answer.(*T)
	if !ok {
		log.Fatalf("%T: %+v", answer, answer)
	}
	return wanted
}

func main() {
	ctx := context.Background()
	client := success[opencode.Client](opencode.NewClient(os.Getenv("OPENCODE_URL"), password(os.Getenv("OPENCODE_PASSWORD"))))
	session := success[opencode.SessionCreateOK](client.SessionCreate(ctx, &opencode.SessionCreateReq{Title: opencode.NewOptNilString("ogen")})).Data.ID
	success[opencode.SessionPromptOK](client.SessionPrompt(ctx, &opencode.SessionPromptReq{Text: "Hello"}, opencode.SessionPromptParams{SessionID: session}))
	success[opencode.ExperimentalSessionWaitNoContent](client.ExperimentalSessionWait(ctx, opencode.ExperimentalSessionWaitParams{SessionID: session}))

	oldestFirst := opencode.NewOptSessionMessageListOrder(opencode.SessionMessageListOrderAsc)
	page := success[opencode.SessionMessagesResponse](client.SessionMessageList(ctx, opencode.SessionMessageListParams{SessionID: session, Order: oldestFirst}))
	for _, message := range page.Data {
		if user, ok := message.GetSessionMessageUser(); ok {
			fmt.Println("user:", user.Text)
		}
		for _, part := range message.SessionMessageAssistant.Content {
			if text, ok := part.GetSessionMessageAssistantText(); ok {
				fmt.Println("assistant:", text.Text)
			}
		}
	}

	for _, path := range os.Args[1:] {
		file := success[opencode.FsReadOKHeaders](client.FsRead(ctx, opencode.FsReadParams{Path: path}))
		content, err := io.ReadAll(file.Response)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %s\n", path, content)
	}
}
