package recipe_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/ocsnap/ocsnap/recipe"
)

// Check needs no network. Run would produce the document again.
func ExampleRecipe_Check() {
	r, err := recipe.Load(os.DirFS("../spec"), "..")
	if err != nil {
		log.Fatal(err)
	}
	for _, refusal := range r.Check([]byte(`{"openapi": "3.1.0"}`)) {
		fmt.Println(refusal.Kind, refusal.Subject)
	}
	// Output: repair-missing spec/patches/001-sse-payloads.json
}

func ExampleInit() {
	_, result, err := recipe.Init(context.Background(), ".", recipe.Origin{Source: recipe.NPM, Ref: "2.1.4"})
	if err != nil {
		log.Fatal(err)
	}
	for _, refusal := range result.Refusals {
		fmt.Println(refusal.Message)
	}
	fmt.Printf("%s", result.Document)
}
