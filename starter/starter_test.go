package starter_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"testing"

	"go.temporal.io/sdk/client"

	"github.com/inquest-ci/inquest/starter"
)

func TestARunIDMayBeANumber(t *testing.T) {
	for input, want := range map[string]starter.Request{
		`{"project":"shop","run":"12","again":true}`: {Project: "shop", Run: "12", Again: true},
		`{"run":12345678901234567890}`:               {Run: "12345678901234567890"},
		`{"test":"a","run":null}`:                    {Test: "a"},
	} {
		var got starter.Request
		if err := json.Unmarshal([]byte(input), &got); err != nil || got != want {
			t.Errorf("%s: got %+v, %v", input, got, err)
		}
	}
	if err := json.Unmarshal([]byte(`"12"`), new(starter.Request)); err == nil {
		t.Error("a bare string was taken for a request")
	}
}

func Example() {
	ctx := context.Background()
	temporal, err := client.Dial(client.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer temporal.Close()

	id, err := starter.Start(ctx, temporal, starter.Request{Project: "shop", Run: "1234"}, starter.Options{})
	if err != nil {
		log.Fatal(err)
	}
	result, err := starter.Await(ctx, temporal, id)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Summary)
}
