package openai_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/provider"
	"github.com/inquest-ci/inquest/internal/provider/openai"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

func TestAPromptIsFittedToTheContextThatItsServerTells(t *testing.T) {
	const named, long = `{"data":[{"id":"small"}]}`, 500_000
	for name, c := range map[string]struct {
		models, loaded string
		set, want      int
	}{
		"llama.cpp":              {models: `{"data":[{"id":"small.gguf","meta":{"n_ctx":2048,"n_ctx_train":8192}}]}`, want: 2048},
		"vLLM":                   {models: `{"data":[{"id":"large","max_model_len":99999},{"id":"small","max_model_len":16384}]}`, want: 16384},
		"Ollama":                 {models: named, loaded: `{"models":[{"model":"small:latest","context_length":32768}]}`, want: 32768},
		"Ollama, with none used": {models: named, loaded: `{"models":[]}`, want: 4096},
		"one that does not say":  {models: named},
		"one that is overruled":  {models: `{"data":[{"id":"small","max_model_len":16384}]}`, set: 3000, want: 3000},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			var asked struct{ Messages []struct{ Content string } }
			if text := map[string]string{"/v1/models": c.models, "/api/ps": c.loaded}[r.URL.Path]; text != "" {
				fmt.Fprint(w, text)
			} else if json.NewDecoder(r.Body).Decode(&asked) == nil {
				fmt.Fprintf(w, `{"choices":[{"message":{"content":"%d"}}]}`, len(asked.Messages[1].Content))
			} else {
				http.NotFound(w, r)
			}
		}))
		defer server.Close()
		model := openai.New(provider.Settings{URL: server.URL}, "small", c.set)
		prompt := investigation.Prompt{System: "Count.", User: strings.Repeat("x", long), Schema: []byte("{}")}
		if _, err := model.Ask(t.Context(), prompt); (err != nil) != (c.want > 0) || model.Context(t.Context()) != c.want {
			t.Errorf("%s: the context is %d, and a prompt that cannot be shortened gives %v", name, model.Context(t.Context()), err)
		}
		prompt.Shorten = func(bytes int) string { return strings.Repeat("x", bytes) }
		reply, err := model.Ask(t.Context(), prompt)
		sent, _ := strconv.Atoi(reply)
		if err != nil || c.want == 0 && sent != long || c.want > 0 && (2*sent < 3*c.want || sent > 3*c.want) {
			t.Errorf("%s was sent %d bytes: %v", name, sent, err)
		}
	}
}
